import { readFileSync } from "node:fs";
import { codeOf } from "./errors.ts";
import { readIfPresent } from "./files.ts";

export interface ProcessStat {
  pid: number;
  started: string;
  name: string;
  parent: number;
  session: number;
}

/** Undefined for a process that is gone, a zombie, a thread, or hidden because it is another user's. */
export function readStat(pid: number): ProcessStat | undefined {
  const stat = readIfAllowed(`/proc/${pid}/stat`);
  if (!stat) return undefined;
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ", 36);
  // A thread has a folder too, though an unlisted one, and no signal for its exit.
  if (fields[35] === "-1") return undefined;
  // A zombie with more threads than its own is a live process whose first thread has ended.
  if (fields[0] === "X" || (fields[0] === "Z" && Number(fields[17]) <= 1)) return undefined;
  const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
  return { pid, name, parent: Number(fields[1]), session: Number(fields[3]), started: fields[19] ?? "" };
}

/** Undefined for another user's process. Empty for one that is in the middle of an exec. */
export function readEnvironment(pid: number): string | undefined {
  return readIfAllowed(`/proc/${pid}/environ`);
}

export function firstChild(pid: number): number | undefined {
  return Number.parseInt(readIfPresent(`/proc/${pid}/task/${pid}/children`) ?? "", 10) || undefined;
}

/** The pid that the kernel gave out last. */
export function newestPid(): number {
  return Number(readFileSync("/proc/loadavg", "utf8").split(" ")[4]);
}

/** How many processes and threads the host has made since it booted. */
export function forkCount(): number {
  return Number(/^processes (\d+)/m.exec(readFileSync("/proc/stat", "utf8"))?.[1]);
}

export function bootId(): string {
  return readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
}

function readIfAllowed(file: string): string | undefined {
  try {
    return readIfPresent(file);
  } catch (error) {
    if (codeOf(error) === "EACCES" || codeOf(error) === "EPERM") return undefined;
    throw error;
  }
}
