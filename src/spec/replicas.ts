import type { Replica, WorkerSpec } from "./types.ts";

export function replicasOf(worker: WorkerSpec): Replica[] {
  return Array.from({ length: worker.replicas }, (_, offset) => ({
    name: replicaName(worker.name, offset + 1),
    index: offset + 1,
    worker,
  }));
}

/** Its tmux session. */
export function sessionOf({ name, worker }: Replica): string {
  return `${worker.cursor ? "cursor-worker" : "worker"}-${name}`;
}

/** What follows `worker=` in a chat. */
export function cursorName({ name, index, worker }: Replica): string {
  return worker.cursor?.name === undefined ? `slurm-${name}` : replicaName(worker.cursor.name, index);
}

/** The first replica has no suffix, so that scaling renames nothing. */
export function replicaName(base: string, index: number): string {
  return index === 1 ? base : `${base}-${index}`;
}
