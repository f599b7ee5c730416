import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { rankLanes } from "../lanes/rank.ts";
import { createSlurm } from "../slurm/adapter.ts";
import { complaintIn, notOnPath, slurmEnvironment } from "../slurm/call.ts";
import { requestArgs } from "../slurm/request.ts";
import type { AllocationSpec, Lane } from "../spec/types.ts";
import { MINUTE, SECOND } from "../system/clock.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { which } from "../system/which.ts";
import { endWithThisProcess, exitOf } from "./child.ts";
import { findJob } from "./find-job.ts";
import { runInJob } from "./in-job.ts";
import type { Patience, Task, Venue } from "./types.ts";
import { checkNeeds, expectedStart, patiently } from "./waiting.ts";

/** Not the allocation's name, so that no watcher adopts a job that is about to go. */
const STANDALONE_JOB = "reconcile-standalone";

/** salloc releases the job when this ends, which it does when this process closes the pipe, or dies. */
const HOLD = 'echo "reconcile-granted $SLURM_JOB_ID"; read -r line; exit 0';

/** salloc tells of the grant. The queue is only read for the reason, at gaps that double up to the longest. */
const FIRST_LOOK_MS = SECOND / 2;
const LONGEST_GAP_MS = 2 * MINUTE;

/** Runs the command in a job of its own, which ends with this process however that ends. */
export async function runStandalone(task: Task, spec: AllocationSpec, patience: Patience): Promise<number> {
  const { env } = task;
  checkNeeds(patience, spec.timeMs);
  if (!which("salloc", env)) throw new UserError(notOnPath("salloc"));
  let request: ReturnType<typeof requestJob> | undefined;
  try {
    const jobId = await patiently(patience, async (say) => {
      request = requestJob(spec, await bestLane(spec, env), env);
      return Promise.race([request.granted, explainWait(request, env, say)]);
    });
    return await runInJob(task, await venueIn(jobId, env));
  } finally {
    await request?.release();
  }
}

/** Not from SLURM_JOB_CPUS_PER_NODE, which counts threads that a step may not be allowed. */
async function venueIn(jobId: string, env: NodeJS.ProcessEnv): Promise<Venue> {
  const job = await findJob(jobId, env).catch((error: unknown) => {
    throw new UserError(`The command did not run. ${messageOf(error)}`);
  });
  return { jobId, cpus: job?.cpus ?? 1 };
}

async function bestLane(spec: AllocationSpec, env: NodeJS.ProcessEnv): Promise<Lane> {
  const open = spec.lanes.filter(({ paid }) => !paid || spec.paidAfter === 0);
  const [first, ...others] = open;
  if (first === undefined) throw new UserError("--standalone takes a paid lane only where paidAfter is 0s.");
  const slurm = createSlurm({ fleet: STANDALONE_JOB, env });
  const ranking = await rankLanes(slurm, { ...spec, lanes: [first, ...others] }, Date.now());
  const best = open.find(({ name }) => ranking[0]?.eligible && name === ranking[0].name);
  if (best) return best;
  const reasons = ranking.map(({ name, reason }) => `\n  ${name}: ${reason}`);
  throw new UserError(`No lane can run this job.${reasons.join("")}`);
}

function requestJob(spec: AllocationSpec, lane: Lane, env: NodeJS.ProcessEnv) {
  const args = [...requestArgs(spec, lane, env), `--job-name=${STANDALONE_JOB}`, "/bin/sh", "-c", HOLD];
  const salloc = spawn("salloc", args, { env: slurmEnvironment(env), detached: true });
  endWithThisProcess(salloc);
  const ended = exitOf(salloc);
  let said = "";
  let waiting = true;
  const granted = new Promise<string>((resolve, reject) => {
    salloc.stderr.on("data", (chunk: Buffer) => (said += chunk.toString()));
    let printed = "";
    salloc.stdout.on("data", (chunk: Buffer) => {
      const [, jobId] = /reconcile-granted (\d+)\n/.exec((printed += chunk.toString())) ?? [];
      if (jobId === undefined) return;
      waiting = false;
      resolve(jobId);
    });
    ended.then(() => reject(new UserError(`Slurm gave no job. ${complaintIn(said)}`)), reject);
  });
  return {
    granted,
    queuedAs: () => (waiting ? /Pending job allocation (\d+)/.exec(said)?.[1] : undefined),
    async release() {
      if (waiting) salloc.kill("SIGTERM");
      salloc.stdin.destroy();
      await ended;
    },
  };
}

/** Never resolves. Throws where waiting will not help. */
async function explainWait(
  { queuedAs }: ReturnType<typeof requestJob>,
  env: NodeJS.ProcessEnv,
  say: (text: string) => void,
): Promise<never> {
  for (let gap = FIRST_LOOK_MS; ; gap = Math.min(gap * 2, LONGEST_GAP_MS)) {
    await sleep(gap);
    const jobId = queuedAs();
    if (jobId === undefined) continue;
    const job = await findJob(jobId, env).catch(() => undefined);
    if (job?.wait?.outlook === "never") throw new UserError(`Job ${jobId} cannot start. ${job.wait.message}`);
    if (job?.wait) say(`Job ${jobId} is queued. ${job.wait.message}${expectedStart(job.startsAt)}`);
  }
}
