import type { Job } from "../../src/slurm/types.ts";
import type { AllocationSpec, Span } from "../../src/spec/types.ts";
import { HOUR, MINUTE } from "../../src/system/clock.ts";
import { answerOf } from "../effects.ts";
import { isUnwanted } from "../wish.ts";
import type { AllocationMemory } from "./memory.ts";
import { type AllocationSituation, rule } from "./situation.ts";

/** After a cancel that looked like an idle reaper's, how often use is checked, to judge the next one. */
const SUSPICIOUS_CHECK_MS = 5 * MINUTE;

export function spanMs(span: Span): number {
  return span === "never" ? Infinity : span;
}

/** Someone is waiting for it, or workers live in it. */
export function isDemanded({ memory, tenants, time }: AllocationSituation): boolean {
  return tenants || (memory.demand !== undefined && !time.reached(memory.demand.until));
}

export function isParked({ memory, spec }: Pick<AllocationSituation, "memory" | "spec">): boolean {
  return spec !== undefined && memory.parked === spec.revision && isParkable(spec);
}

/** The spec to request a job by, if there should be one and there is none. */
export function wantsJob(s: AllocationSituation): AllocationSpec | undefined {
  if (s.wish !== "keep" || s.spec === undefined) return undefined;
  return isDemanded(s) || (s.spec.mode === "always" && !isParked(s)) ? s.spec : undefined;
}

/** The spec to renew by, if the job should be followed by another. */
export function wantsSuccessor(s: AllocationSituation): AllocationSpec | undefined {
  if (s.wish !== "keep" || s.spec?.mode !== "on-demand") return wantsJob(s);
  return isDemanded(s) || !s.time.reached((s.memory.usedAt ?? 0) + inUseWindow(s.spec)) ? s.spec : undefined;
}

/** Why the allocation's jobs should be let go, if they should. */
export function releaseCause(s: AllocationSituation): string | undefined {
  if (isUnwanted(s.wish)) return s.wish === "stop" ? "it was stopped" : "it was removed from the spec";
  if (s.memory.asked === "restart") return "it is being restarted";
  if (s.wish !== "keep" || s.spec?.mode !== "on-demand" || isDemanded(s)) return undefined;
  if (s.current?.owner === "stranger") return undefined;
  return s.time.reached((s.memory.usedAt ?? s.time.now) + spanMs(s.spec.releaseAfterIdle))
    ? "it sat unused for releaseAfterIdle"
    : undefined;
}

/** How long before its end a job's successor is requested. */
export function renewalLead(spec: AllocationSpec, job: Job, waitMs = 0): number {
  const leadMs =
    typeof spec.renewBefore === "number"
      ? spec.renewBefore
      : Math.min(waitMs + Math.min(HOUR, spec.timeMs / 10), spec.timeMs / 2);
  // A job that was cut short, as by `minTime`, could be due as it starts, and so could each successor.
  const grantedMs = (job.endsAt ?? Infinity) - (job.startsAt ?? 0);
  const isCutShort = job.owner === "us" && grantedMs <= spec.timeMs - MINUTE;
  return isCutShort ? Math.min(leadMs, grantedMs / 2) : leadMs;
}

/** When the holder's successor is due. With `renewBefore: never`, when it would be. */
export function renewalAt({ memory }: AllocationSituation, spec: AllocationSpec, job: Job): number {
  const waitMs = memory.renewal?.of === job.id ? memory.renewal.waitMs : undefined;
  return (job.endsAt ?? Infinity) - renewalLead(spec, job, waitMs);
}

/** Looks for steps, but only where a release or a renewal hangs on the answer. */
export const checkUse = rule("CheckUse", {
  when: (s) =>
    s.wish === "keep" && !s.tenants && s.spec && s.holder && isCheckDue(s, s.spec, s.holder) && s.holder,
  effect: (s, job) => inspect(s, job),
});

export const useChecked = rule("UseChecked", {
  when: (s) => answerOf(s, "inspected"),
  remember: (s) => noteUse(s),
});

export const park = rule("Parked", {
  when({ spec, holder, memory, tenants }) {
    const checkedAt = (holder && memory.inspections?.[holder.id]?.at) ?? 0;
    if (spec === undefined || tenants || !isParkable(spec) || isParked({ spec, memory })) return undefined;
    return checkedAt >= (memory.usedAt ?? Infinity) + spanMs(spec.parkAfterUnused) && spec;
  },
  remember: (_, spec) => ({ parked: spec.revision }),
  say: () =>
    "It has been unused for parkAfterUnused, so it will not be renewed until it is used or asked for.",
});

export function inspect({ memory }: AllocationSituation, job: Job) {
  return { type: "inspect", jobId: job.id, previous: memory.inspections?.[job.id] } as const;
}

/** What to remember of an `inspected` answer. */
export function noteUse(s: AllocationSituation): Partial<AllocationMemory> {
  const answer = answerOf(s, "inspected");
  if (answer === undefined) return {};
  const inspections = {
    ...forLiveJobs(s, s.memory.inspections),
    [answer.jobId]: { ...answer.usage, at: s.time.now },
  };
  if (!answer.usage.used) return { inspections };
  // Whatever the look was for, a job that is being let go has not been quiet.
  const drain = s.memory.drains?.[answer.jobId];
  const drains = drain && { ...s.memory.drains, [answer.jobId]: { ...drain, quietSince: s.time.now } };
  return { inspections, ...usedAt(s.time.now), ...(drains && { drains }) };
}

export function usedAt(now: number): Partial<AllocationMemory> {
  return { usedAt: now, parked: undefined };
}

/** Drops what was remembered of jobs that have ended. */
export function forLiveJobs<T>(
  { jobs }: AllocationSituation,
  byJob: Record<string, T> = {},
): Record<string, T> {
  return Object.fromEntries(
    Object.entries(byJob).filter(([id]) => jobs.some((job) => job.id === id && job.phase !== "ended")),
  );
}

function isParkable(spec: AllocationSpec): boolean {
  return spec.mode === "always" && spec.gpus > 0 && spec.parkAfterUnused !== "never";
}

/** An on-demand allocation that was used this recently counts as in use. */
function inUseWindow(spec: AllocationSpec): number {
  return Math.min(spanMs(spec.releaseAfterIdle), spec.timeMs / 5);
}

function isCheckDue(s: AllocationSituation, spec: AllocationSpec, job: Job): boolean {
  const { memory, time } = s;
  const checkedAt = memory.inspections?.[job.id]?.at ?? job.startsAt ?? job.submittedAt;
  const once = (moment: number) => checkedAt < moment && time.reached(moment);
  if (memory.idleCancels && time.reached(checkedAt + SUSPICIOUS_CHECK_MS)) return true;
  if (spec.mode === "on-demand") {
    const idleAt = (memory.usedAt ?? Infinity) + spanMs(spec.releaseAfterIdle);
    return once(idleAt) || time.reached(checkedAt + inUseWindow(spec) / 4);
  }
  if (!isParkable(spec)) return false;
  return once(renewalAt(s, spec, job)) || once((memory.usedAt ?? Infinity) + spanMs(spec.parkAfterUnused));
}
