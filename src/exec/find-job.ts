import { slurmCaller } from "../slurm/call.ts";
import { listJobs } from "../slurm/jobs.ts";
import type { Job } from "../slurm/types.ts";

/** Asks about one job, whichever fleet it is of. Undefined where Slurm has forgotten it. */
export async function findJob(jobId: string, env: NodeJS.ProcessEnv): Promise<Job | undefined> {
  const jobs = await listJobs(slurmCaller(env), { fleet: "", env, jobId });
  // The id of an array also lists its other tasks.
  return jobs.find(({ id }) => id === jobId);
}
