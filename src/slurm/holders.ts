import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { MINUTE } from "../system/clock.ts";
import { listIfPresent } from "../system/files.ts";
import { readRecord, type SallocRecord } from "./salloc-record.ts";
import type { Job } from "./types.ts";

/** Slurm ends a job whose salloc missed the grant within MessageTimeout. One that has run this long is sound. */
const PROVEN_AFTER_MS = 2 * MINUTE;

/** A request whose answer was lost can still show up in the queue, so its record is kept this long. */
const KEPT_WITHOUT_JOB_MS = 10 * MINUTE;

/** Sets `holder` on those of the fleet's jobs that were requested on this host, and deletes the spent records. */
export function matchHolders(folder: string, jobs: readonly Job[]): void {
  const records = listIfPresent(folder).flatMap((name) => readRecord(join(folder, name)) ?? []);
  // A salloc that never heard its job's id is known by the mark that it gave the job.
  const byKey = new Map(records.map((record) => [record.jobId ?? requestKey(record), record]));
  const spent = new Set(records.filter((record) => record.over || !record.process));
  for (const job of jobs) {
    const record = byKey.get(job.id) ?? (job.mark && byKey.get(requestKey(job.mark)));
    if (!record || job.holder !== "unknown") continue;
    job.holder = holderOf(job, record);
    spent.delete(record);
  }
  for (const { file } of spent) {
    const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - writtenAt > KEPT_WITHOUT_JOB_MS) rmSync(file, { force: true });
  }
}

function requestKey({ allocation, generation }: { allocation: string; generation: number }): string {
  return `${allocation}:${generation}`;
}

function holderOf({ phase, startsAt = Date.now() }: Job, record: SallocRecord): Job["holder"] {
  if (record.granted || (phase === "running" && Date.now() - startsAt > PROVEN_AFTER_MS)) return "granted";
  return record.over ? "dead" : "waiting";
}
