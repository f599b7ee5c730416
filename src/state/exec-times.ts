import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listIfPresent, readIfPresent } from "../system/files.ts";
import { makePrivateFolder } from "./json.ts";

const JOBS_KEPT = 100;

/** Notes that `exec` ran a command in a job. It is only a statistic, so a failure to write is ignored. */
export function noteExec(stateFolder: string, jobId: string, startedAt: number, endedAt: number): void {
  try {
    const folder = join(stateFolder, "execs");
    if (!existsSync(join(folder, jobId))) {
      makePrivateFolder(folder);
      const newestFirst = listIfPresent(folder).sort((a, b) => Number(b) - Number(a));
      for (const old of newestFirst.slice(JOBS_KEPT)) rmSync(join(folder, old), { force: true });
    }
    appendFileSync(join(folder, jobId), `${startedAt} ${endedAt}\n`);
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
