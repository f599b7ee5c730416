import { isUnwanted } from "../wish.ts";
import type { AllocationMemory, Stall } from "./memory.ts";
import { drop, isStuck } from "./roles.ts";
import { type AllocationSituation, rule } from "./situation.ts";
import { releaseCause } from "./use.ts";

/** Forgets all that went wrong, so that the next attempt is at once and on any lane. */
export const FRESH_START = {
  nudged: undefined,
  failures: undefined,
  retryAt: undefined,
  setback: undefined,
  passedOver: undefined,
  nodeFailures: undefined,
} satisfies AllocationMemory;

/** A rule that stalls the allocation, for the cause that `find` returns. */
export function stallRule(
  reason: string,
  find: (s: AllocationSituation) => Pick<Stall, "message" | "jobId" | "retryAt"> | undefined,
) {
  return rule(reason, {
    when: find,
    remember: (s, stall) => ({
      stall: { reason, revision: s.spec?.revision, ...stall },
      nudged: undefined,
      // A successor or predecessor would take the ended job's place, and so get round the stall.
      ...(stall.jobId === undefined &&
        drop(s, ...s.jobs.filter((job) => job.owner === "us" && job.phase !== "ended"))),
    }),
    say: (_, { message }) => message,
    alert: ({ memory }) => memory.stall?.reason !== reason,
  });
}

export const cannotStart = stallRule("CannotStart", ({ current }) =>
  current && isStuck(current)
    ? { jobId: current.id, message: `Job ${current.id} cannot start. ${current.wait?.message}` }
    : undefined,
);

/** The stalled allocation's job has started, gone or been edited away, or a job has turned up. */
export const queueChanged = rule("QueueChanged", {
  when: ({ current, memory: { stall } }) => current?.id !== stall?.jobId || (current && !isStuck(current)),
  remember: ({ current, memory }) => ({ jobId: memory.jobId ?? current?.id, stall: undefined }),
});

export const tryAgain = rule("TryAgain", {
  when(s) {
    const { stall, nudged } = s.memory;
    if (nudged) return "It was asked for.";
    if (s.spec !== undefined && s.spec.revision !== stall?.revision) return "Its spec has changed.";
    return s.time.reached(stall?.retryAt ?? Infinity) && "It is time to try again.";
  },
  remember: () => ({ ...FRESH_START, idleCancels: undefined }),
  say: (_, cause) => cause,
});

/** An on-demand allocation with no job stays stalled, so that the cause can still be read. */
export const giveUp = rule("NoLongerWanted", {
  when: (s) => isUnwanted(s.wish) || s.memory.asked === "restart" || (s.current && releaseCause(s)),
  remember: () => ({ ...FRESH_START, stall: undefined }),
});
