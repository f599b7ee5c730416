import type { Job } from "../../src/slurm/types.ts";
import type { AllocationSpec, Lane } from "../../src/spec/types.ts";
import { MINUTE } from "../../src/system/clock.ts";
import type { AllocationMemory } from "./memory.ts";
import type { AllocationSituation } from "./situation.ts";
import { spanMs } from "./use.ts";

/** How long a lane that refused, or a node that failed twice, is passed over. */
const PASS_OVER_MS = 30 * MINUTE;

/** The lanes that a request may take now, in the declared order. */
export function openLanes(s: AllocationSituation, spec: AllocationSpec): Lane[] {
  return spec.lanes.filter(
    (lane) =>
      s.time.now >= (s.memory.passedOver?.[lane.name] ?? 0) &&
      (!lane.paid || s.time.now >= paidFrom(s, spec)),
  );
}

/** The open lanes, less those that these jobs already wait on. */
export function otherLanes(
  s: AllocationSituation,
  spec: AllocationSpec,
  ...jobs: (Job | undefined)[]
): Lane[] {
  return openLanes(s, spec).filter((lane) => !jobs.some((job) => job?.mark?.lane === lane.name));
}

/** When paid lanes open; Infinity where there are none. */
export function paidFrom({ memory, time }: AllocationSituation, spec: AllocationSpec): number {
  if (!spec.lanes.some((lane) => lane.paid)) return Infinity;
  return (memory.wantedSince ?? time.now) + spanMs(spec.paidAfter);
}

export function passOver({ memory, time }: AllocationSituation, lane = ""): Partial<AllocationMemory> {
  return { passedOver: { ...memory.passedOver, [lane]: time.now + PASS_OVER_MS } };
}

export function nodesToAvoid({ memory, time }: AllocationSituation): string[] {
  return Object.entries(memory.nodeFailures ?? {})
    .filter(([, { count, until }]) => count >= 2 && time.now < until)
    .map(([node]) => node);
}

export function blameNodes(
  { memory, time }: AllocationSituation,
  nodes: string[],
): Partial<AllocationMemory> {
  const recent = Object.entries(memory.nodeFailures ?? {}).filter(([, { until }]) => time.now < until);
  const nodeFailures = Object.fromEntries(recent);
  for (const node of nodes) {
    nodeFailures[node] = { count: (nodeFailures[node]?.count ?? 0) + 1, until: time.now + PASS_OVER_MS };
  }
  return { nodeFailures };
}
