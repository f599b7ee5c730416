import { runStep } from "./step.ts";
import type { Task, Venue } from "./types.ts";

/** Runs the command in a job, and resolves with its exit code. Slurm is asked more only after a signal. */
export async function runInJob(task: Task, venue: Venue): Promise<number> {
  const report = await runStep(task, venue);
  const { end, cancelled, aside, asked } = report;
  const plain = end && !end.signalled && !cancelled && end.code <= 128;
  const code = plain ? end.code : await (await import("./verdict.ts")).judgeStep(report, task, venue.jobId);
  // What else Slurm said, such as that it killed the command for its memory.
  const remarks = aside.replaceAll(/^srun: error: .*: Exited with exit code \d+$/gm, "").trim();
  if (remarks !== "" && !asked) task.warn(remarks);
  return code;
}
