import { checkSlurmArgs } from "./extra-args.ts";
import { MAX_LANES } from "./limits.ts";
import { type Report, within } from "./problems.ts";
import { defined } from "./revision.ts";
import type { WrittenAllocation, WrittenLane } from "./schema/allocation.ts";
import type { Lane } from "./types.ts";

/** Each declared lane crossed with its GPU types. Empty where there are too many. */
export function buildLanes(allocation: WrittenAllocation, gpus: number, report: Report): Lane[] {
  const declared = allocation.lanes ?? [];
  checkPlacement(allocation, gpus, report);
  declared.forEach((lane, index) => checkPlacement(lane, gpus, within(report, "lanes", index)));

  const written: WrittenLane[] = declared.length > 0 ? declared : [{}];
  const typesOf = (lane: WrittenLane) => [...new Set(lane.gpuTypes ?? allocation.gpuTypes)];
  const names = new Set<string>();
  const lanes: Lane[] = [];
  for (const [index, lane] of written.entries()) {
    const placement = place(lane, allocation);
    const base = lane.name ?? placement.partition ?? "default";
    if (names.has(base))
      report(["lanes", index, "name"], `Two lanes are named "${base}". Give each its own name.`);
    names.add(base);

    const types = typesOf(lane);
    if (lanes.length + Math.max(1, types.length) > MAX_LANES) {
      report(["lanes"], `There are more than ${MAX_LANES} lanes, counting each GPU type. List fewer.`);
      return [];
    }
    if (types.length === 0) lanes.push({ name: base, ...placement });
    for (const gpuType of types) {
      const crossed = types.length > 1 ? `${base}/${gpuType}` : base;
      lanes.push({ name: declared.length > 0 ? crossed : gpuType, gpuType, ...placement });
    }
  }
  return lanes;
}

function place(lane: WrittenLane, allocation: WrittenAllocation): Omit<Lane, "name" | "gpuType"> {
  return defined({
    paid: lane.paid ?? false,
    partition: lane.partition ?? allocation.partition,
    account: lane.account ?? allocation.account,
    qos: lane.qos ?? allocation.qos,
    constraint: lane.constraint ?? allocation.constraint,
    reservation: lane.reservation ?? allocation.reservation,
    exclude: (lane.exclude ?? allocation.exclude)?.join(",") || undefined,
    extraArgs: lane.extraArgs ?? allocation.extraArgs ?? [],
  });
}

function checkPlacement({ gpuTypes, extraArgs }: WrittenLane, gpus: number, report: Report): void {
  checkSlurmArgs(extraArgs ?? [], within(report, "extraArgs"));
  if (gpuTypes?.length && gpus === 0) {
    report(
      ["gpuTypes"],
      "GPU types are given, but no GPUs are asked for. Set gpus to 1 or more, or remove the types.",
    );
  }
  const seen = new Set<string>();
  gpuTypes?.forEach((type, index) => {
    if (seen.has(type)) report(["gpuTypes", index], `"${type}" is listed twice. Remove one.`);
    seen.add(type);
  });
}
