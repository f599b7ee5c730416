import type { FleetStatus } from "../status/types.ts";
import { isAsAsked, type Row } from "../status/verdicts.ts";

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
  const states = new Map<string, number>();
  for (const { state } of rows) states.set(state, (states.get(state) ?? 0) + 1);
  return [...states].map(([state, n]) => `${n} ${noun}${n === 1 ? "" : "s"} ${state}`).join(", ");
}
