import type { Target } from "../session/locate.ts";
import { liveHolder } from "../state/lease.ts";
import { readStatus } from "../state/published.ts";
import { findNamed, isReady, type ReadyRow } from "./pick.ts";
import type { Patience } from "./types.ts";

/** The allocation's running job as a live watcher has published it. It costs Slurm nothing, and reads no spec. */
export function publishedJob(
  { folder }: Target,
  typed: string | undefined,
  needsMs: number,
): ReadyRow | undefined {
  const holder = liveHolder(folder);
  const status = holder && holder.role !== "pass" ? readStatus(folder, holder, "allocations") : undefined;
  if (status === undefined || status.stale) return undefined;
  const row = findNamed(
    status.allocations.filter(({ mode }) => mode !== null),
    typed,
  );
  // Slurm rounds a time limit up, and an adopted job may be longer, but what is refused is always refused.
  if (row === undefined || needsMs > (row.timeSeconds ?? 0) * 1000) return undefined;
  return isReady(row, { since: Date.now(), needsMs }) ? row : undefined;
}

/** Has the fleet look at the queue, and waits until the allocation has a job for this caller. */
export async function acquire(target: Target, typed: string | undefined, patience: Patience) {
  return (await import("./demand.ts")).demandJob(target, typed, patience);
}
