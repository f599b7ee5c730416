import { dirname } from "node:path";
import { restartingArgv } from "../../session/detach.ts";
import type { Target } from "../../session/locate.ts";
import { failureOf, slurmCaller } from "../../slurm/call.ts";
import { listJobs } from "../../slurm/jobs.ts";
import type { Job } from "../../slurm/types.ts";
import { MINUTE, SECOND } from "../../system/clock.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { readIfPresent } from "../../system/files.ts";
import { quote } from "../../tmux/launch-file.ts";
import { fileOf, type Service } from "./record.ts";
import { carriedEnvironment, commandLine, keepLine, writeScript } from "./script.ts";
import type { Way } from "./way.ts";

/** This long before its time limit, a job queues the next. One that is cancelled earlier has none, and stays gone. */
export const SUCCESSOR_LEAD_MS = 10 * MINUTE;

/** A chain of batch jobs, each of which runs the watcher. */
export const job: Way = {
  async install(service, { env, folder }) {
    writeScript(service, env, [
      `exec >${quote(fileOf(service, env, "log"))} 2>&1`,
      "# Slurm sends USR1 as the time limit nears. A controller that is busy is asked again.",
      `queue_next() { until ${keepLine(service)}; do sleep 60; done; }`,
      "trap 'queue_next &' USR1",
      `${commandLine(restartingArgv(folder, service.file))} &`,
      "watcher=$!",
      'while kill -0 "$watcher" 2>/dev/null; do wait "$watcher"; done',
    ]);
  },
  async start(service, target) {
    if ((await jobsOf(service, target)).some((one) => one.phase === "pending")) return;
    const script = fileOf(service, target.env, "sh");
    const args = [
      ...(service.sbatchArgs ?? []),
      `--job-name=${jobName(service)}`,
      "--dependency=singleton",
      `--signal=B:USR1@${SUCCESSOR_LEAD_MS / SECOND}`,
      "--requeue",
      "--output=/dev/null",
    ];
    // Slurm keeps a job's environment on disk, so it gets only what the script holds anyway.
    const call = slurmCaller(carriedEnvironment(target.env));
    const result = await call("sbatch", args, { cwd: dirname(script), input: readIfPresent(script) ?? "" });
    if (result.outcome !== "ok") throw new UserError(failureOf("sbatch", result).message);
  },
  async remove(service, target) {
    // The waiting one first, or it would start.
    const jobs = (await jobsOf(service, target)).sort((a, b) => Number(a.started) - Number(b.started));
    if (jobs.length === 0) return;
    const result = await slurmCaller(target.env)("scancel", ["--quiet", ...jobs.map(({ id }) => id)]);
    if (result.outcome !== "ok") throw new UserError(failureOf("scancel", result).message);
  },
  describe: (service) => `the Slurm job ${jobName(service)}`,
};

/** The service's live jobs. */
export async function jobsOf(service: Service, { fleet, env }: Target): Promise<Job[]> {
  try {
    return ownJobs(service, await listJobs(slurmCaller(env), { fleet, env }));
  } catch (error) {
    throw new UserError(messageOf(error));
  }
}

export function ownJobs(service: Service, jobs: Job[]): Job[] {
  return jobs.filter(({ name, phase }) => name === jobName(service) && phase !== "ended");
}

/** No allocation's name holds a dot, so none can adopt it. */
function jobName({ fleet }: Service): string {
  return `reconcile.${fleet}`;
}
