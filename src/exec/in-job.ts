import { runStep } from "./step.ts";
import type { Seat, Task } from "./types.ts";

/** Runs the command in a job, and resolves with its exit code. Slurm is asked more only after a signal. */
export async function runInJob(task: Task, seat: Seat): Promise<number> {
  const report = await runStep(task, seat);
  const { end } = report;
  if (end && !end.signalled && end.code <= 128) return end.code;
  return (await import("./verdict.ts")).judgeStep(report, task, seat.jobId);
}
