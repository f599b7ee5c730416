import type { FleetStatus } from "../status/types.ts";
import { isAsAsked, type Row } from "../status/verdicts.ts";
import { plural } from "../system/plural.ts";
import { groupBy } from "../view/text.ts";

/** One line on how a pass has left the fleet. */
export function summarize({ allocations, workers, watcher, paused }: FleetStatus): string {
  if (paused) return "The fleet is paused. `reconcile resume` brings it back.";
  const parts = [count(allocations, "allocation"), count(workers, "worker")].filter(Boolean);
  const lagging = [...allocations, ...workers].some((row) => !isAsAsked(row))
    ? " `reconcile status` says more."
    : "";
  const unwatched = watcher || parts.length === 0 ? "" : " To keep it so: `reconcile --watch --detach`.";
  return `${parts.join("; ") || "The fleet is empty"}.${lagging}${unwatched}`;
}

function count(rows: Row[], noun: string): string {
  return groupBy(rows, ({ state }) => state)
    .map((group) => `${plural(group.length, noun)} ${group[0].state}`)
    .join(", ");
}
