import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listIfPresent, readIfPresent } from "../system/files.ts";
import { makePrivateFolder } from "./json.ts";

/** Notes that `exec` ran a command in a job. It is only a statistic, so a failure to write is ignored. */
export function noteExec(stateFolder: string, jobId: string, startedAt: number, endedAt: number): void {
  try {
    makePrivateFolder(join(stateFolder, "execs"));
    appendFileSync(join(stateFolder, "execs", jobId), `${startedAt} ${endedAt}\n`);
  } catch {}
}

/** For how long at least one `exec` command ran in a job, and when the last one ended. */
export function execTimes(stateFolder: string, jobId: string): { totalMs: number; lastAt: number } {
  const lines = readIfPresent(join(stateFolder, "execs", jobId)) ?? "";
  const spans = [...lines.matchAll(/^(\d+) (\d+)$/gm)].map(
    ([, from, to]) => [Number(from), Number(to)] as const,
  );
  let totalMs = 0;
  let lastAt = 0;
  for (const [from, to] of spans.sort(([a], [b]) => a - b)) {
    totalMs += Math.max(to - Math.max(from, lastAt), 0);
    lastAt = Math.max(lastAt, to);
  }
  return { totalMs, lastAt };
}

export function forgetExecs(stateFolder: string, keep: (jobId: string) => boolean): void {
  for (const jobId of listIfPresent(join(stateFolder, "execs"))) {
    if (!keep(jobId)) rmSync(join(stateFolder, "execs", jobId), { force: true });
  }
}
