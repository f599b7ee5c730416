import { readIfPresent } from "./files.ts";

/** A process id with its start time, which together are never used twice in one boot. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

/** Undefined for a process that is gone or a zombie. */
export function identify(pid: number): ProcessIdentity | undefined {
  const stat = readIfPresent(`/proc/${pid}/stat`);
  // The second field, the program's name, may hold spaces and brackets.
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  const started = fields?.[19];
  return started === undefined || fields?.[0] === "Z" ? undefined : { pid, started };
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return identify(pid)?.started === started;
}
