import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../system/errors.ts";
import { runFolderPath } from "../tmux/paths.ts";
import { createSessions } from "../tmux/sessions.ts";
import { CALL_TIMEOUT_MS, type Call, outputOf, slurmCaller, slurmEnvironment } from "./call.ts";
import { findCanceller } from "./canceller.ts";
import { stepEnder } from "./end-steps.ts";
import { estimateStart } from "./estimate.ts";
import { matchHolders } from "./holders.ts";
import { listJobs } from "./jobs.ts";
import { listNodes } from "./nodes.ts";
import { createOwnSteps } from "./own-steps.ts";
import { formatMark, jobsFolder } from "./ownership.ts";
import { requestArgs } from "./request.ts";
import { submitSalloc } from "./salloc.ts";
import { submitBatch } from "./sbatch.ts";
import type { JobRequest, Slurm } from "./types.ts";
import { readUsage } from "./usage.ts";
import { createWakeUps } from "./wake-ups.ts";

export interface SlurmOptions {
  fleet: string;
  env: NodeJS.ProcessEnv;
  /** The time limit of each call. */
  timeoutMs?: number;
}

export function createSlurm({ fleet, env, timeoutMs = CALL_TIMEOUT_MS }: SlurmOptions): Slurm {
  const call = slurmCaller(env, timeoutMs);
  const scrubbed = slurmEnvironment(env);
  const sessions = createSessions({ fleet, env });
  const records = join(runFolderPath(fleet, env), "slurm");
  const folder = () => {
    sessions.runFolder();
    return privateFolder(records);
  };
  const own = createOwnSteps(folder);
  const wakeUps = createWakeUps(scrubbed, folder, own);

  async function submit(request: JobRequest) {
    const { jobName, mark, holder, size, lane, avoid } = request;
    const cwd = privateFolder(jobsFolder(fleet, env));
    // These come last, so that no `extraArgs` can hide the job from its fleet.
    const identity = [`--job-name=${jobName}`, `--comment=${formatMark(fleet, mark)}`];
    const args = [...requestArgs(size, lane, env, avoid), ...identity];
    if (holder === "sbatch") return submitBatch(call, args, cwd);
    return submitSalloc({ sessions, folder, env: scrubbed, timeoutMs }, request, args, cwd);
  }

  return {
    async jobs() {
      const jobs = await listJobs(call, { fleet, env });
      // Looking alone makes no folder.
      if (existsSync(records)) {
        matchHolders(folder(), jobs);
        // A reply that is empty by mistake must not make the loop's own steps look like someone else's.
        if (jobs.length > 0) own.keep(new Set(jobs.map((job) => job.id)));
      }
      wakeUps.saw(jobs);
      return jobs;
    },
    submit: (request) =>
      submit(request).catch((error) => ({ outcome: "unclear", message: messageOf(error) })),
    cancel: (jobId) => cancel(call, jobId),
    async rename(jobId, name) {
      outputOf("scontrol", await call("scontrol", ["update", `JobId=${jobId}`, `JobName=${name}`]));
    },
    canceller: (jobId) => findCanceller(call, jobId),
    usage: (jobId, previous) => readUsage(call, own, jobId, previous),
    endSteps: stepEnder(call),
    nodes: () => listNodes(call),
    estimate: (size, lane) => estimateStart(call, size, lane, env),
    watch: (runningIds, wake) => wakeUps.watch(runningIds, wake),
    close: () => wakeUps.close(),
  };
}

async function cancel(call: Call, jobId: string): Promise<void> {
  const result = await call("scancel", [jobId]);
  if (!/Invalid job id specified|already completing or completed/.test(result.stderr))
    outputOf("scancel", result);
}

function privateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}
