import { describeEnd } from "../../machines/allocation/endings.ts";
import { complaintIn } from "../slurm/call.ts";
import type { Job } from "../slurm/types.ts";
import { EXIT, messageOf, UserError } from "../system/errors.ts";
import { codeOfSignal } from "./child.ts";
import { findJob } from "./find-job.ts";
import type { StepReport } from "./step.ts";
import type { Task } from "./types.ts";

/** srun's words for a step that was never made. Any other failure may have come after the command began. */
const NO_STEP = /Unable to (confirm allocation|create step) for job|Slurm job \d+ has expired/;

const NO_CONTROLLER = /Unable to contact slurm controller|Socket timed out|Zero Bytes/i;

/** Slurm refused the step, so the command has provably not run. */
export class StepRefused extends UserError {}

/** The exit code for a step that did not simply run to its end. Throws where the failure is not the command's. */
export async function judgeStep(report: StepReport, task: Task, jobId: string): Promise<number> {
  const { stepId, end, aside, srunCode, asked, cancelled } = report;
  if (asked) return asked === "SIGPIPE" || !end ? codeOfSignal(asked) : end.code;
  const said = complaintIn(aside);
  if (stepId === undefined && NO_STEP.test(aside)) {
    const Failure = NO_CONTROLLER.test(aside) ? UserError : StepRefused;
    throw new Failure(`The command did not run. ${said}`);
  }
  if (stepId === undefined && srunCode === EXIT.execFailed && !task.pty) {
    throw new UserError(/^The command did not run.*/m.exec(aside)?.[0] ?? said);
  }

  const code = task.pty ? srunCode : end?.code;
  let job: Job | undefined;
  try {
    job = await findJob(jobId, task.env);
  } catch (error) {
    if (code !== undefined && !end?.signalled && !cancelled) return code;
    throw new UserError(`The command was cut off, and job ${jobId} may be lost. ${messageOf(error)}`);
  }
  if (job?.phase !== "running") {
    throw new UserError(`The job was lost under the command, which is not run again. ${fateOf(jobId, job)}`);
  }
  if (code !== undefined) return code;
  // Someone killed the whole step, and so also the shell that would have told of the command's end.
  if (stepId !== undefined && srunCode === codeOfSignal("SIGKILL")) return srunCode;
  const when = stepId === undefined ? "may not have begun" : "was cut off";
  throw new UserError(
    `The command ${when}: srun ended with code ${srunCode} in job ${jobId}. ${said}`.trim(),
  );
}

function fateOf(jobId: string, job: Job | undefined): string {
  if (job?.phase === "pending") return `Job ${jobId} is ${job.state}.`;
  // While a job is COMPLETING, every ending but a cancel leaves a trace.
  const ending = job?.ending === "unknown" ? "cancelled" : (job?.ending ?? "unknown");
  return describeEnd({ jobId, ending }).message;
}
