import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import { escape, unescape } from "node:querystring";
import { readIfPresent } from "../system/files.ts";
import { isAlive, type ProcessIdentity } from "../system/process-identity.ts";
import type { JobMark } from "./types.ts";

/** What became of one salloc, as salloc.sh wrote it down on this host. */
export interface SallocRecord {
  file: string;
  allocation: string;
  generation: number;
  /** Missing until it has been started. */
  process?: ProcessIdentity & { group: number };
  jobId?: string;
  granted: boolean;
  over: boolean;
  /** Its own words. */
  output: string;
}

const NAME = /^salloc\.(.*)\.(\d+)\.[0-9a-f]+$/;

export function newRecordName({ allocation, generation }: JobMark): string {
  return `salloc.${escape(allocation)}.${generation}.${randomBytes(4).toString("hex")}`;
}

/** Undefined for a file that is no record. */
export function allocationOf(name: string): string | undefined {
  const allocation = NAME.exec(name)?.[1];
  return allocation && unescape(allocation);
}

export function readRecord(file: string): SallocRecord | undefined {
  const record = parse(file);
  if (!record?.process || record.over || isAlive(record.process)) return record;
  // It may have said more between the reading and its end.
  return { ...(parse(file) ?? record), over: true };
}

function parse(file: string): SallocRecord | undefined {
  const [, allocation, generation] = NAME.exec(basename(file)) ?? [];
  const text = allocation === undefined ? undefined : readIfPresent(file);
  if (allocation === undefined || text === undefined) return undefined;
  const [, pid, started, group] = /^reconcile: pid (\d+) started (\d+) group (\d+)\n/m.exec(text) ?? [];
  return {
    file,
    allocation: unescape(allocation),
    generation: Number(generation),
    process: started === undefined ? undefined : { pid: Number(pid), started, group: Number(group) },
    jobId: /(?:Pending job|Granted job|Job) allocation (\d+)\s/.exec(text)?.[1],
    granted: /Granted job allocation \d/.test(text),
    over: /^reconcile: exit \d/m.test(text),
    output: text.replaceAll(/^reconcile: .*\n/gm, "").trim(),
  };
}
