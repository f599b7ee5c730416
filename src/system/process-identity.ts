import { readStat } from "./proc.ts";

/** A process id with its start time, which together are never used twice in one boot. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

/** Undefined for a process that is gone or a zombie. */
export function identify(pid: number): ProcessIdentity | undefined {
  const stat = readStat(pid);
  return stat && { pid, started: stat.started };
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return identify(pid)?.started === started;
}
