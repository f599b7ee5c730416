import type { Target } from "../session/locate.ts";
import { noteExec } from "../state/exec-times.ts";
import { liveHolder } from "../state/lease.ts";
import { readStatus } from "../state/published.ts";
import { noteStarting } from "../state/starting.ts";
import { acquire, publishedJob } from "./acquire.ts";
import { runInJob } from "./in-job.ts";
import type { Patience, Task, Venue } from "./types.ts";

/** Runs the command in an allocation of the fleet, acquiring a job first where there is none. */
export async function runInFleet(
  task: Task,
  target: Target,
  typed: string | undefined,
  patience: Patience,
): Promise<number> {
  const refused = new Set<string>();
  let row = publishedJob(target, typed, patience.needsMs);
  for (; ; row = undefined) {
    const { name, jobId, cpus } = row ?? (await acquire(target, typed, patience));
    const onStarted = noteStarting(target.folder, jobId);
    if (isLetGo(target, name, jobId)) {
      onStarted();
      continue;
    }
    try {
      return await runAndNote(task, target, { jobId, cpus: cpus ?? 1, onStarted });
    } catch (error) {
      // The job may have ended unnoticed. One that Slurm still lists, and that refuses again, has another fault.
      const { StepRefused } = await import("./verdict.ts");
      const overdue = Date.now() >= (patience.timeout?.at ?? Infinity);
      if (!(error instanceof StepRefused) || refused.has(jobId) || overdue) throw error;
      refused.add(jobId);
    }
  }
}

export async function runAndNote(task: Task, { folder }: Target, venue: Venue): Promise<number> {
  const startedAt = Date.now();
  const code = await runInJob(task, venue);
  noteExec(folder, venue.jobId, startedAt, Date.now());
  return code;
}

function isLetGo({ folder }: Target, name: string, jobId: string): boolean {
  const holder = liveHolder(folder);
  const row =
    holder && readStatus(folder, holder, "allocations")?.allocations.find((one) => one.name === name);
  return row !== undefined && !(row.ready && row.jobId === jobId);
}
