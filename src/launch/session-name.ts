import type { Replica } from "../spec/types.ts";

export function sessionName({ name, worker }: Replica): string {
  return `${worker.cursor ? "cursor-worker" : "worker"}-${name}`;
}
