import type { RankedLane } from "../../src/lanes/types.ts";
import type { AllocationSpec } from "../../src/spec/types.ts";
import { SECOND } from "../../src/system/clock.ts";
import { answerOf } from "../effects.ts";
import { otherLanes, paidFrom } from "./lanes.ts";
import { drop } from "./roles.ts";
import { type AllocationSituation, rule } from "./situation.ts";
import { maySeek, noteRenewal, renewalOf } from "./succession.ts";
import { spanMs } from "./use.ts";

export const compareLanes = rule("CompareLanes", {
  when(s) {
    const spec = s.current?.owner === "us" && !s.current.started && !s.memory.stall?.jobId && maySeek(s);
    return spec && isComparisonDue(s, spec) && otherLanes(s, spec, s.current, s.successor).length > 0;
  },
  effect: () => ({ type: "rank", thorough: true }),
});

/** The starved request keeps its place in the queue. Whichever is granted first is used. */
export const betterLane = rule("BetterLane", {
  when: (s) => !s.successor && betterLanes(s),
  remember: (s, lanes) => ({
    ...noteRenewal(s, { comparedAt: s.time.now }),
    order: { purpose: "switch", lanes: lanes.map(({ name }) => name) },
    refusal: undefined,
  }),
  say: ({ current }, [best]) => `Job ${current?.id} is starved, so lane ${best?.name} is tried as well.`,
});

/** Both requests are starved while a third lane has room. The second gives way; the comparison stays due. */
export const betterLaneStill = rule("BetterLaneStill", {
  when: (s) => betterLanes(s)?.some((lane) => lane.fitsNow) && s.successor,
  remember: drop,
  say: (_, job) => `Job ${job.id} is starved too, and gives way to a lane that has room.`,
});

export const noBetterLane = rule("NoBetterLane", {
  when: (s) => answerOf(s, "ranked") && s.holder === undefined,
  remember: (s) => noteRenewal(s, { comparedAt: s.time.now }),
});

function isComparisonDue(s: AllocationSituation, spec: AllocationSpec): boolean {
  const last = renewalOf(s)?.comparedAt ?? s.current?.submittedAt ?? 0;
  const paidAt = paidFrom(s, spec);
  return s.time.reached(Math.min(last + spanMs(spec.switchLaneAfter), last < paidAt ? paidAt : Infinity));
}

/** The lanes that would start sooner than the current job is expected to, best first. */
function betterLanes(s: AllocationSituation): RankedLane[] | undefined {
  const ranking = answerOf(s, "ranked")?.lanes;
  if (!ranking || !s.spec || !s.current || s.current.started) return undefined;
  const open = new Set(otherLanes(s, s.spec, s.current, s.successor).map(({ name }) => name));
  const expectedAt = s.current.startsAt ?? Infinity;
  const sooner = ({ fitsNow, waitSeconds, paid }: RankedLane) =>
    fitsNow || (waitSeconds === null ? paid : s.time.now + waitSeconds * SECOND < expectedAt);
  const lanes = ranking.filter((lane) => lane.eligible && open.has(lane.name) && sooner(lane));
  // Among lanes that may all be used, a wait on a free one is no better than the wait that starved.
  return lanes.length > 0 ? lanes.sort((a, b) => Number(b.fitsNow) - Number(a.fitsNow)) : undefined;
}
