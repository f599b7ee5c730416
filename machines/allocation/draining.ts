import type { Job } from "../../src/slurm/types.ts";
import { MINUTE, SECOND } from "../../src/system/clock.ts";
import { answerOf } from "../effects.ts";
import { drainingName, successorName } from "./names.ts";
import { isNewer, isTwin } from "./roles.ts";
import { type AllocationSituation, rule } from "./situation.ts";
import { forLiveJobs, inspect, noteUse } from "./use.ts";

/** Time for a command that has just read a job's id to start its step. */
export const LAST_CALL_MS = 300;

/** A job is only cancelled on a look for steps that is this fresh. */
const FRESH_MS = 2 * SECOND;

export const untidy = rule("Untidy", {
  when: (s) => s.wish !== "leave" && (s.surplus.length > 0 || misnamed(s)),
  remember: () => ({ drains: undefined }),
});

export const tidy = rule("Tidy", {
  when: (s) => s.wish === "leave" || (s.surplus.length === 0 && !misnamed(s)),
});

export const rename = rule("Rename", {
  when: misnamed,
  effect: (_, { job, name }) => ({ type: "rename", jobId: job.id, name }),
  say: (_, { job, name }) => `Renaming job ${job.id} to ${name}.`,
});

export const withdraw = rule("Withdraw", {
  when: (s) =>
    cancellable(s, (job) => !job.started || (s.memory.releasing === true && s.memory.force === true)),
  effect: (_, job) => ({ type: "cancel", jobId: job.id }),
  say: (_, job) => `Cancelling job ${job.id}.`,
});

export const drained = rule("Drained", {
  when: (s) => cancellable(s, (job) => isQuiet(s, job) && s.time.now <= inspectedAt(s, job) + FRESH_MS),
  effect: (_, job) => ({ type: "cancel", jobId: job.id }),
  say: (_, job) => `Cancelling job ${job.id}, in which no step runs.`,
});

export const lookForSteps = rule("LookForSteps", {
  when: (s) => s.surplus.find((job) => job.started && s.time.reached(nextInspection(s, job))),
  effect: inspect,
});

export const stepsSeen = rule("StepsSeen", {
  when: (s) => answerOf(s, "inspected"),
  remember(s, { jobId }) {
    const { now } = s.time;
    const drain = s.memory.drains?.[jobId] ?? { since: now, quietSince: now };
    const drains = { ...forLiveJobs(s, s.memory.drains), [jobId]: drain };
    return { drains, ...noteUse(s) };
  },
});

/** How long a job must go without a step. Callers may still hold a predecessor's id. */
export function quietMs({ holder, spec }: Pick<AllocationSituation, "holder" | "spec">, job: Job): number {
  return holder && spec && isNewer(holder, job) ? Math.min(MINUTE, spec.timeMs / 20) : LAST_CALL_MS;
}

/** The successor takes the name before the predecessor gives it up, so that a lookup by name never misses. */
function misnamed(s: AllocationSituation): { job: Job; name: string } | undefined {
  const { current, successor, stranger, name } = s;
  if (current?.owner === "us" && current.name !== name && !stranger) return { job: current, name };
  if (successor && successor.name !== successorName(name))
    return { job: successor, name: successorName(name) };
  if (!s.holder) return undefined;
  const { holder } = s;
  // Of two copies, which one goes is only known once it has been looked at.
  const leaving = (job: Job) => job.started && (!isTwin(job, holder) || s.memory.drains?.[job.id]);
  const job = s.surplus.find((other) => other.name !== drainingName(name) && leaving(other));
  return job && { job, name: drainingName(name) };
}

function cancellable(s: AllocationSituation, test: (job: Job) => boolean): Job | undefined {
  return s.surplus.find((job) => test(job) && !s.heldBack({ type: "cancel", jobId: job.id }));
}

function inspectedAt({ memory }: AllocationSituation, job: Job): number {
  return memory.inspections?.[job.id]?.at ?? 0;
}

function isQuiet(s: AllocationSituation, job: Job): boolean {
  const drain = s.memory.drains?.[job.id];
  return drain !== undefined && inspectedAt(s, job) >= drain.quietSince + quietMs(s, job);
}

/** The longer a job has been busy, the more rarely it is looked at. */
function nextInspection(s: AllocationSituation, job: Job): number {
  const drain = s.memory.drains?.[job.id];
  if (drain === undefined) return 0;
  const at = inspectedAt(s, job);
  if (isQuiet(s, job)) return at + FRESH_MS + 1;
  const busy = Boolean(s.memory.inspections?.[job.id]?.steps.length);
  const gap = busy ? Math.min(Math.max((at - drain.since) / 4, SECOND / 2), MINUTE) : 0;
  return Math.max(at + gap, drain.quietSince + quietMs(s, job));
}
