import type { RankedLane } from "../../src/lanes/types.ts";
import type { Job, JobRequest } from "../../src/slurm/types.ts";
import { SECOND } from "../../src/system/clock.ts";
import { nextLook } from "../backoff.ts";
import { answerOf } from "../effects.ts";
import { nodesToAvoid, openLanes, passOver } from "./lanes.ts";
import type { AllocationMemory, Order, Refusal } from "./memory.ts";
import { successorName } from "./names.ts";
import { type AllocationSituation, rule } from "./situation.ts";
import { wantsJob, wantsSuccessor } from "./use.ts";

/**
 * After a submit with no clear result, the controller must answer for this long without showing the job before
 * another is sent. It is three times Slurm's default MessageTimeout.
 */
const UNCLEAR_PATIENCE_MS = 30 * SECOND;

export const ordered = rule("Ordered", {
  when: ({ memory }) => memory.order,
  remember: () => ({ placed: undefined }),
});

export const withdrawn = rule("Withdrawn", {
  when: (s) => !isStillWanted(s),
  remember: () => ({ order: undefined }),
});

export const rank = rule("Rank", {
  when: (s) => s.spec && !s.memory.order?.lanes && openLanes(s, s.spec).length > 1,
  effect: () => ({ type: "rank", thorough: false }),
});

export const ranked = rule("Ranked", {
  when: (s) => answerOf(s, "ranked"),
  remember: (s, { lanes }) => amend(s, { lanes: lanes.map(({ name }: RankedLane) => name) }),
});

export const submit = rule("Submit", {
  when: (s) => hasRoom(s) && nextRequest(s),
  remember: (s, { mark }) => ({
    generation: mark.generation,
    ...amend(s, { intent: { mark, at: s.time.now, known: s.jobs.map(({ id }) => id) } }),
  }),
  effect: (_, request) => ({ type: "submit", request }),
  say: (_, { jobName, lane }) => `Requesting job ${jobName} on lane ${lane.name}.`,
});

export const noLane = rule("NoLane", {
  when: (s) => !nextRequest(s),
  remember: (s) => fail(s, { outcome: "refused", message: "No lane is open until paidAfter has passed." }),
});

export const accepted = rule("Accepted", {
  when(s) {
    const submission = answerOf(s, "submitted")?.submission;
    return submission?.outcome === "accepted" && submission;
  },
  remember: (s, { jobId }) => amendIntent(s, { jobId, at: s.time.now }),
});

export const unclear = rule("SubmitUnclear", {
  when: (s) => failureOf(s)?.outcome === "unclear" && failureOf(s),
  remember: (s) => amendIntent(s, { at: s.time.now }),
  say: (_, { message }) => `The request may have arrived, so none is sent until that is known. ${message}`,
});

/** The watcher ended between recording the intent and hearing the result. */
export const cutShort = rule("SubmitCutShort", {
  when: () => true,
  remember: (s) => amendIntent(s, { at: s.time.now }),
  say: () => "A request was cut short and may have arrived, so none is sent until that is known.",
});

/** The nodes that were being avoided may be the only ones that fit. */
export const avoidedTooMuch = rule("AvoidedTooMuch", {
  when: (s) => failureOf(s)?.outcome === "refused" && nodesToAvoid(s).length > 0,
  remember: () => ({ nodeFailures: undefined }),
});

export const laneRefused = rule("LaneRefused", {
  when: (s) => failureOf(s)?.outcome !== "unreachable" && candidates(s).length > 1 && failureOf(s),
  remember: (s, { outcome, message }) => ({
    ...passOver(s, s.memory.order?.intent?.mark.lane),
    ...amend(s, { intent: undefined, ...(outcome === "limit" && { limit: message }) }),
  }),
  say: ({ memory }, { message }) => `Passing over lane ${memory.order?.intent?.mark.lane}. ${message}`,
});

export const rejected = rule("Rejected", { when: failureOf, remember: fail });

export const arrived = rule("Arrived", {
  when({ jobs, memory: { order } }) {
    const intent = order?.intent;
    const job = intent && jobs.find((one) => answers(one, intent));
    return job && { jobId: job.id, mark: intent.mark };
  },
  remember: (_, placed) => ({ placed, order: undefined }),
});

export const neverArrived = rule("NeverArrived", {
  when: (s) => s.listedAt >= awaitedSince(s) + UNCLEAR_PATIENCE_MS,
  remember: (s) => fail(s, { outcome: "unclear", message: "The request never reached the queue." }),
});

export const lookAgain = rule("LookAgain", {
  when: (s) => s.time.reached(nextLook(awaitedSince(s), s.listedAt, SECOND / 2, 5 * SECOND)),
  effect: () => ({ type: "list" }),
});

/** An earlier request that arrives late is new to the queue too, and only its generation tells it apart. */
function answers({ id, owner, mark }: Job, intent: NonNullable<Order["intent"]>): boolean {
  if (intent.jobId !== undefined) return id === intent.jobId;
  return (
    owner === "us" &&
    !intent.known.includes(id) &&
    (mark ?? intent.mark).generation === intent.mark.generation
  );
}

function isStillWanted(s: AllocationSituation): boolean {
  if (s.memory.releasing || s.successor) return false;
  if (s.memory.order?.purpose === "first") return s.current === undefined && wantsJob(s) !== undefined;
  return s.current !== undefined && s.memory.renewal?.of === s.current.id && wantsSuccessor(s) !== undefined;
}

/** One job, plus one successor or draining predecessor. A discarded request leaves the queue first. */
function hasRoom({ current, surplus }: AllocationSituation): boolean {
  return surplus.every((job) => job.started) && surplus.length + Number(current?.owner === "us") < 2;
}

/** The open lanes that the order may take, best first. */
function candidates(s: AllocationSituation) {
  const open = s.spec ? openLanes(s, s.spec) : [];
  const names = s.memory.order?.lanes;
  if (names === undefined) return open;
  const ranked = names.flatMap((name) => open.filter((lane) => lane.name === name));
  // An edit may have renamed every lane since they were ranked.
  return ranked.length > 0 || s.memory.order?.purpose === "switch" ? ranked : open;
}

function nextRequest(s: AllocationSituation): JobRequest | undefined {
  const [lane] = candidates(s);
  if (lane === undefined || s.spec === undefined) return undefined;
  const { gpus, cpus, memoryMb, nodes, timeMs, minTimeMs, holder, revision } = s.spec;
  const generation =
    Math.max(s.memory.generation ?? 0, ...s.jobs.map((job) => job.mark?.generation ?? 0)) + 1;
  return {
    jobName: s.current ? successorName(s.name) : s.name,
    mark: { allocation: s.name, generation, revision, lane: lane.name },
    holder,
    size: { gpus, cpus, memoryMb, nodes, timeMs, minTimeMs },
    lane,
    avoid: nodesToAvoid(s),
  };
}

function failureOf(s: AllocationSituation): Refusal | undefined {
  const submission = answerOf(s, "submitted")?.submission;
  return submission?.outcome === "accepted" ? undefined : submission;
}

/** With no lane left, none is passed over: the next order starts again from the best. */
function fail({ memory }: AllocationSituation, refusal: Refusal): Partial<AllocationMemory> {
  const limit = memory.order?.limit;
  return {
    order: undefined,
    refusal: refusal.outcome === "refused" && limit ? { outcome: "limit", message: limit } : refusal,
    ...(memory.order?.purpose !== "switch" && { passedOver: undefined }),
  };
}

function awaitedSince({ memory, answeringSince }: AllocationSituation): number {
  return Math.max(memory.order?.intent?.at ?? 0, answeringSince);
}

function amend(
  { memory: { order } }: AllocationSituation,
  change: Partial<Order>,
): Partial<AllocationMemory> {
  return { order: order && { ...order, ...change } };
}

function amendIntent(s: AllocationSituation, change: { at: number; jobId?: string }) {
  const intent = s.memory.order?.intent;
  return amend(s, { intent: intent && { ...intent, ...change } });
}
