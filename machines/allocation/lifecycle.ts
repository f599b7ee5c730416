import type { Job } from "../../src/slurm/types.ts";
import { HOUR, SECOND } from "../../src/system/clock.ts";
import { nextLook, retryAfter } from "../backoff.ts";
import { COMPLIED, isUnwanted } from "../wish.ts";
import { otherLanes, paidFrom, passOver } from "./lanes.ts";
import type { AllocationMemory, Problem } from "./memory.ts";
import { drop, PROOF_MS } from "./roles.ts";
import { serves } from "./serves.ts";
import { type AllocationSituation, rule } from "./situation.ts";
import { FRESH_START, stallRule } from "./stalls.ts";
import { releaseCause, usedAt, wantsJob } from "./use.ts";

/** A refused request is sent again this rarely, in case an administrator has mended the cause. */
const RETRY_REFUSED_MS = HOUR;

const SETBACKS = { unclear: "SubmitUnclear", unreachable: "SlurmUnreachable", limit: "SubmitLimit" };

export const jobFound = rule("JobFound", {
  when: ({ current, wish }) => (current?.owner === "us" || wish === "keep") && current,
  remember: (s, job) => ({
    jobId: job.id,
    usedAt: s.spec?.mode === "on-demand" ? s.time.now : s.memory.usedAt,
    wantedSince: s.memory.wantedSince ?? job.submittedAt,
  }),
  say: (_, job) =>
    job.owner === "us"
      ? `Job ${job.id} is in the queue.`
      : `Adopted job ${job.id}, which something else made.`,
});

export const wanted = rule("Wanted", { when: wantsJob });

export const unwanted = rule("NotWanted", {
  when: (s) => !wantsJob(s),
  remember: () => ({ wantedSince: undefined }),
});

/** `stop` and `restart` have nothing to end. */
export const complied = rule("NothingToRelease", {
  when: ({ memory }) => memory.asked !== undefined || memory.force,
  remember: () => COMPLIED,
});

export const namedStranger = rule("NamedByUser", {
  when: ({ memory, current }) => memory.asked !== undefined && current,
  remember: (_, job) => ({ jobId: job.id }),
});

export const forgotten = rule("Removed", {
  when: ({ wish, spec, declared, memory, surplus }) =>
    spec === undefined && (wish !== "leave" || !declared) && !memory.order && surplus.length === 0,
  say: () => "It is no longer part of the fleet.",
});

export const due = rule("Due", {
  when: ({ memory, time }) => memory.nudged || time.reached(memory.retryAt ?? 0),
  remember: ({ memory, time }) => ({
    // A successor's request may be under way already. It now serves for the first job.
    order: { ...memory.order, purpose: "first" },
    refusal: undefined,
    nudged: undefined,
    wantedSince: memory.wantedSince ?? time.now,
  }),
});

export const refused = stallRule("Refused", (s) => {
  const { order, refusal } = s.memory;
  if (order || refusal?.outcome !== "refused" || s.spec === undefined) return undefined;
  const paidAt = paidFrom(s, s.spec);
  return {
    message: `Slurm refuses the request. ${refusal.message}`,
    retryAt: Math.min(s.time.now + RETRY_REFUSED_MS, paidAt > s.time.now ? paidAt : Infinity),
  };
});

export const notSubmitted = rule("NotSubmitted", {
  when: ({ memory: { order, refusal } }) =>
    !order && refusal && refusal.outcome !== "refused" && { reason: SETBACKS[refusal.outcome], ...refusal },
  remember: (s, { reason, message }) => setBack(s, { reason, message }),
  say: (_, { message }) => message,
});

export const endedAtOnce = rule("EndedAtOnce", {
  when: ({ memory: { order, placed } }) => !order && placed,
  remember: (_, { jobId }) => ({ jobId }),
});

export const orderWithdrawn = rule("OrderWithdrawn", { when: ({ memory }) => !memory.order });

export const granted = rule("Granted", {
  when: ({ holder }) => holder,
  remember: (s, job) => take(s, job),
  say: (_, job) => `Job ${job.id} is running on ${job.nodes.join(", ")}.`,
});

export const handedOver = rule("HandedOver", {
  when: ({ holder, memory }) => holder?.id !== memory.jobId && holder,
  remember: (s, job) => take(s, job),
  say: ({ memory }, job) => `New commands now go to job ${job.id}, in place of ${memory.jobId}.`,
});

export const requeued = rule("Interrupted", {
  when: ({ holder }) => holder === undefined,
  remember: ({ time }) => ({ confirmed: undefined, wantedSince: time.now }),
  say: ({ memory, current }) =>
    `Job ${memory.jobId} has stopped running. ${current?.wait?.message ?? ""}`.trim(),
});

/** The job that was waited for is outdated or doomed, and `assignRoles` has set it aside. */
export const requestDiscarded = rule("RequestDiscarded", {
  when: ({ current, memory }) => current === undefined || current.id !== memory.jobId,
  remember(s) {
    const job = s.jobs.find(({ id }) => id === s.memory.jobId);
    const doomed =
      job?.holder === "dead" && setBack(s, { reason: "HolderLost", message: "Its salloc died." });
    return { jobId: undefined, ...(doomed || (job?.mark?.revision !== s.spec?.revision && FRESH_START)) };
  },
  say: ({ memory }) => `Job ${memory.jobId} no longer fits, and is replaced.`,
});

export const wrongLane = rule("WrongLane", {
  when(s) {
    const { current: job, spec } = s;
    if (job?.owner !== "us" || job.wait?.outlook !== "never" || !job.mark || !spec) return undefined;
    return s.wish === "keep" && otherLanes(s, spec, job).length > 0 && job;
  },
  remember: (s, job) => ({ ...passOver(s, job.mark?.lane), ...drop(s, job), jobId: undefined }),
  say: (_, job) => `Job ${job.id} cannot start on lane ${job.mark?.lane}. ${job.wait?.message}`,
});

export const recheck = rule("Recheck", {
  when: (s) => s.current && s.time.reached(nextCheckOf(s, s.current)),
  effect: () => ({ type: "list" }),
});

export const served = rule("Served", {
  when: ({ memory: { demand }, holder, time }) =>
    demand && holder && (serves(holder, demand) || time.reached(demand.until)),
  remember: ({ time }) => ({ demand: undefined, nudged: undefined, ...usedAt(time.now) }),
});

export const release = rule("Release", {
  when: releaseCause,
  remember: () => ({ releasing: true }),
  say: (_, cause) => `Releasing it once no step runs, because ${cause}.`,
});

export const released = rule("Released", {
  when: ({ surplus }) => surplus.length === 0,
  remember: () => ({
    ...FRESH_START,
    ...COMPLIED,
    releasing: undefined,
    jobId: undefined,
    confirmed: undefined,
    wantedSince: undefined,
    stall: undefined,
  }),
  say: () => "It holds no job.",
});

export const wantedAgain = rule("WantedAgain", {
  when: (s) => !isUnwanted(s.wish) && !releaseCause(s),
  remember: () => ({ releasing: undefined, jobId: undefined, ...COMPLIED }),
  say: () => "It is wanted again, so its job is kept.",
});

/** A pending job's reason settles in its first seconds, and only salloc tells of the grant. */
export function nextCheckOf({ listedAt, resyncMs }: AllocationSituation, job: Job): number {
  const next = nextLook(job.submittedAt, listedAt, SECOND / 2, resyncMs);
  const provenAt = (job.startsAt ?? 0) + PROOF_MS;
  return job.phase === "running" && provenAt > listedAt ? Math.min(next, provenAt) : next;
}

function take({ memory, spec, time }: AllocationSituation, job: Job): Partial<AllocationMemory> {
  const firstUse =
    memory.usedAt === undefined || (spec?.mode === "on-demand" && memory.confirmed === undefined);
  return {
    jobId: job.id,
    confirmed: job.id,
    usedAt: firstUse ? time.now : memory.usedAt,
    wantedSince: undefined,
    setback: undefined,
    stall: undefined,
    nudged: undefined,
  };
}

function setBack({ memory, time }: AllocationSituation, setback: Problem): Partial<AllocationMemory> {
  const failures = (memory.failures ?? 0) + 1;
  return { failures, retryAt: retryAfter(failures + 1, time), setback };
}
