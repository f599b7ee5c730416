import { drainingName, successorName } from "../../machines/allocation/names.ts";
import { serves } from "../../machines/allocation/serves.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { findJob } from "./find-job.ts";
import type { Venue } from "./types.ts";

/**
 * The job that `SLURM_JOB_ID` names, if it is this allocation's and can be used. A live job of another name is
 * refused: it has another size, and a second job must not be nested in it. One that has ended is ignored.
 */
export async function inheritedVenue(
  env: NodeJS.ProcessEnv,
  name: string,
  needsMs: number,
): Promise<Venue | undefined> {
  const jobId = env.SLURM_JOB_ID ?? "";
  if (!/^\d+$/.test(jobId))
    throw new UserError(`SLURM_JOB_ID is "${jobId}", which is no job's id. Unset it.`);
  const job = await findJob(jobId, env).catch((error: unknown) => {
    throw new UserError(`Slurm gives no answer. ${messageOf(error)}`);
  });
  if (job === undefined || job.phase === "ended" || job.name === drainingName(name)) return undefined;
  if (job.name !== name && job.name !== successorName(name)) {
    throw new UserError(
      `This shell is in job ${jobId}, named ${JSON.stringify(job.name)} and not "${name}". ` +
        "Leave that job, or unset SLURM_JOB_ID.",
    );
  }
  const usable = job.phase === "running" && serves(job, { since: Date.now(), needsMs });
  return usable ? { jobId, cpus: job.cpus } : undefined;
}
