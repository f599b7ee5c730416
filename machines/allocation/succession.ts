import type { Job } from "../../src/slurm/types.ts";
import type { AllocationSpec } from "../../src/spec/types.ts";
import { SECOND } from "../../src/system/clock.ts";
import { doubling } from "../backoff.ts";
import { answerOf } from "../effects.ts";
import { describeEnd, endingOf } from "./endings.ts";
import { otherLanes, passOver } from "./lanes.ts";
import { nextCheckOf } from "./lifecycle.ts";
import type { AllocationMemory, Problem, Renewal } from "./memory.ts";
import { drop } from "./roles.ts";
import { serves } from "./serves.ts";
import { type AllocationSituation, rule } from "./situation.ts";
import { renewalAt, renewalLead, wantsSuccessor } from "./use.ts";

/** The first wait after a failed renewal. It also gives accounting time to say who cancelled a successor. */
const FIRST_RETRY_MS = 10 * SECOND;

/** What is remembered about renewing the current job. */
export function renewalOf({ memory, current }: Pick<AllocationSituation, "memory" | "current">) {
  return memory.renewal?.of === current?.id ? memory.renewal : undefined;
}

export function noteRenewal(s: AllocationSituation, change: Partial<Renewal>): Partial<AllocationMemory> {
  return { renewal: s.current && { of: s.current.id, ...renewalOf(s), ...change } };
}

/** The spec, if a second job may be sought now: it is wanted, there is room, and nothing is under way. */
export function maySeek(s: AllocationSituation): AllocationSpec | undefined {
  const busy = s.memory.order || s.surplus.length > 0 || s.current?.id !== s.memory.jobId;
  return s.current && !busy && !renewalOf(s)?.abandoned ? wantsSuccessor(s) : undefined;
}

export const successorFound = rule("SuccessorQueued", {
  when: ({ successor }) => successor,
  remember: (s, job) => noteRenewal(s, { successorId: job.id, problem: undefined }),
  say: (_, job) => `Job ${job.id} is queued to take over.`,
});

/** `auto` looks at the queue once for each job, at the earliest moment that a renewal could be due. */
export const forecast = rule("ForecastWait", {
  when(s) {
    const { holder } = s;
    const spec = holder && maySeek(s);
    if (!holder || spec?.renewBefore !== "auto" || renewalOf(s)?.waitMs !== undefined) return false;
    return s.time.reached((holder.endsAt ?? Infinity) - renewalLead(spec, holder, Infinity));
  },
  effect: () => ({ type: "rank", thorough: true }),
});

export const forecastMade = rule("WaitForecast", {
  when: (s) => answerOf(s, "ranked"),
  remember(s, { lanes: [best] }) {
    const lastWaitMs = s.holder ? (s.holder.startsAt ?? 0) - s.holder.submittedAt : 0;
    const estimateMs = best?.waitSeconds === null || !best ? lastWaitMs : best.waitSeconds * SECOND;
    return noteRenewal(s, { waitMs: Math.max(estimateMs, 0) });
  },
});

export const renew = rule("RenewalDue", {
  when(s) {
    const spec = maySeek(s);
    if (spec === undefined || s.holder === undefined) return undefined;
    if (isTooShort(s, s.holder)) return "a command needs more time than it has left";
    return (
      spec.renewBefore !== "never" && s.time.reached(renewalAt(s, spec, s.holder)) && "it nears its limit"
    );
  },
  remember: (s) => ({
    ...noteRenewal(s, {}),
    order: { purpose: "renew" },
    refusal: undefined,
    wantedSince: s.memory.wantedSince ?? s.time.now,
  }),
  say: ({ holder }, cause) => `Seeking a successor to job ${holder?.id}, because ${cause}.`,
});

export const successorRefused = rule("SuccessorRefused", {
  when: ({ memory }) => !memory.order && memory.refusal,
  remember: (s, { outcome, message }) =>
    defer(s, { reason: outcome === "limit" ? "SubmitLimit" : "SuccessorRefused", message }),
  say: (_, { message }) => `No second job could be had, so one is requested when this one ends. ${message}`,
  alert: (s, { outcome }) => outcome === "refused" && s.holder !== undefined && !renewalOf(s)?.attempts,
});

/** The job was granted or lost before it was ever seen waiting. */
export const orderFilled = rule("OrderFilled", {
  when: ({ memory }) => memory.order?.purpose !== "renew" && memory.order?.purpose !== "switch",
  remember: (s) => noteRenewal(s, { successorId: s.memory.placed?.jobId }),
});

/** As before a maintenance window, when `minTime` lets the successor be cut short to the same end. */
export const noGain = rule("NoGain", {
  when(s) {
    const job = s.surplus.find(({ id }) => id === renewalOf(s)?.successorId);
    return s.holder && job?.phase === "running" && isSuccessorNeeded(s, s.holder) && job;
  },
  remember: (s) =>
    noteRenewal(s, {
      abandoned: true,
      problem: { reason: "NoGain", message: "A successor would end no later than this job." },
    }),
  say: (_, job) => `Job ${job.id} would end no later than the one in use, so it is let go.`,
});

export const successorLost = rule("SuccessorLost", {
  when: (s) => !s.successor && lostSuccessor(s),
  remember: (s, ended) => defer(s, describeEnd(ended)),
  say: (_, ended) => `The successor is gone. ${describeEnd(ended).message}`,
});

export const settled = rule("SuccessionSettled", { when: ({ successor }) => !successor });

export const unneeded = rule("SuccessorUnneeded", {
  when: (s) => s.wish === "keep" && s.holder && !isSuccessorNeeded(s, s.holder) && s.successor,
  remember: (s, job) => ({ ...drop(s, job), wantedSince: undefined }),
  say: (_, job) => `Job ${job.id} is no longer needed.`,
});

export const successorOnWrongLane = rule("SuccessorOnWrongLane", {
  when(s) {
    const job = s.successor;
    if (s.wish !== "keep" || !s.spec || job?.wait?.outlook !== "never" || !job.mark) return undefined;
    return otherLanes(s, s.spec, job).length > 0 && job;
  },
  remember: (s, job) => ({ ...drop(s, job), ...passOver(s, job.mark?.lane) }),
  say: (_, job) => `Job ${job.id} cannot start on lane ${job.mark?.lane}. ${job.wait?.message}`,
});

export const recheckSuccessor = rule("RecheckSuccessor", {
  when: (s) => s.successor && s.time.reached(nextCheckOf(s, s.successor)),
  effect: () => ({ type: "list" }),
});

export const overtaken = rule("Overtaken", { when: (s) => !renewalOf(s) || s.successor });

export const askAboutSuccessor = rule("AskWhoCancelled", {
  when(s) {
    const { retryAt = 0, problem, successorId } = renewalOf(s) ?? {};
    return problem?.reason === "Cancelled" && s.time.reached(retryAt) && successorId;
  },
  effect: (_, jobId) => ({ type: "blame", jobId }),
});

export const successorCancelledByOther = rule("CancelledByOther", {
  when(s) {
    const canceller = answerOf(s, "blamed")?.canceller;
    return (
      canceller?.by === "other" && `The successor was cancelled by ${canceller.user}, so no other is sought.`
    );
  },
  remember: (s, message) =>
    noteRenewal(s, { abandoned: true, problem: { reason: "CancelledByOther", message } }),
  say: (_, message) => message,
  alert: () => true,
});

export const seekAgain = rule("SeekAgain", {
  when: (s) => s.time.reached(renewalOf(s)?.retryAt ?? 0),
  remember: (s) => noteRenewal(s, { successorId: undefined }),
});

function isTooShort({ memory: { demand }, time }: AllocationSituation, job: Job): boolean {
  return demand !== undefined && !time.reached(demand.until) && !serves(job, demand);
}

/** Inside the widest window in which a renewal could be due, a successor keeps its place in the queue. */
function isSuccessorNeeded(s: AllocationSituation, holder: Job): boolean {
  const spec = wantsSuccessor(s);
  if (spec === undefined) return false;
  if (isTooShort(s, holder)) return true;
  return (
    spec.renewBefore !== "never" &&
    s.time.now >= (holder.endsAt ?? Infinity) - renewalLead(spec, holder, Infinity)
  );
}

function lostSuccessor(s: AllocationSituation) {
  const jobId = renewalOf(s)?.successorId;
  if (jobId === undefined || s.memory.dropped?.includes(jobId)) return undefined;
  const job = s.jobs.find(({ id }) => id === jobId);
  const lost = job === undefined || job.phase === "ended" || (job.holder === "dead" && !job.started);
  return lost ? { jobId, ending: endingOf(job) } : undefined;
}

function defer(s: AllocationSituation, problem: Problem): Partial<AllocationMemory> {
  const attempts = (renewalOf(s)?.attempts ?? 0) + 1;
  return noteRenewal(s, {
    attempts,
    problem,
    retryAt: s.time.now + doubling(attempts, s.time, FIRST_RETRY_MS),
  });
}
