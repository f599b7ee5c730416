import type { AllocationSpec, Lane, Size } from "../../../src/spec/types.ts";
import { HOUR } from "../../../src/system/clock.ts";

export type LaneFields = Partial<Lane> & { name: string };

export function laneOf(fields: LaneFields): Lane {
  return { paid: false, extraArgs: [], ...fields };
}

export function allocationOf(
  size: Partial<Size>,
  first: LaneFields,
  ...others: LaneFields[]
): AllocationSpec {
  return {
    name: "agent",
    revision: "r1",
    mode: "always",
    holder: "salloc",
    renewBefore: "auto",
    releaseAfterIdle: "never",
    parkAfterUnused: "never",
    switchLaneAfter: "never",
    paidAfter: "never",
    gpus: 0,
    nodes: 1,
    timeMs: HOUR,
    ...size,
    lanes: [laneOf(first), ...others.map(laneOf)],
  };
}
