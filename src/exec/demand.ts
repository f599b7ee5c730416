import { detachWatcher } from "../session/detach.ts";
import { remoteLine } from "../session/line.ts";
import { specOf, type Target } from "../session/locate.ts";
import { DEMAND_LASTS_MS } from "../state/inbox.ts";
import { liveHolder } from "../state/lease.ts";
import { recordAppliedIfFirst } from "../state/source.ts";
import type { AllocationStatus, FleetStatus } from "../status/types.ts";
import { MINUTE } from "../system/clock.ts";
import { UserError } from "../system/errors.ts";
import { allocationNamed, isReady, type ReadyRow } from "./pick.ts";
import type { Patience } from "./types.ts";
import { checkNeeds, expectedStart, patiently } from "./waiting.ts";

/** A caller who is already in the queue sits out an outage of this length, such as a controller's restart. */
const OUTAGE_PATIENCE_MS = 5 * MINUTE;

/** Asks for the allocation's job, and goes on asking until it runs. Leaves a tender where no watcher is live. */
export async function demandJob(target: Target, typed: string | undefined, patience: Patience) {
  const { name, timeMs } = allocationNamed((await specOf(target)).fleet.allocations, typed);
  checkNeeds(patience, timeMs);
  return patiently(patience, (say) => follow(target, name, patience.needsMs, say));
}

async function follow(target: Target, name: string, needsMs: number, say: (text: string) => void) {
  const since = Date.now();
  let queued = false;
  let nudged = false;
  for (;;) {
    const line = remoteLine(target, await someHolder(target), "allocations");
    const demand = (first: boolean) => line.ask({ type: "demand", allocation: name, needsMs, first });
    if (!(await demand(true))) continue;
    let askedAt = Date.now();
    for (let status = await line.next(); status; status = await line.next()) {
      const row = allocationNamed(status.allocations, name);
      if (!status.stale && isReady(row, { since, needsMs })) return row satisfies ReadyRow;
      // The look that this demand caused has found an earlier cancel. Only one that comes later is not fought.
      if (row.state === "stalled" && row.reason.startsWith("Cancelled") && !queued && !nudged) {
        nudged = true;
        await demand(true);
        continue;
      }
      const obstacle = obstacleTo(row, status, queued);
      if (obstacle !== undefined) throw new UserError(obstacle);
      queued ||= row.state === "pending" || row.successor !== undefined;
      say(`${name}: ${status.stale?.message ?? describeWait(row)}`);
      if (Date.now() > askedAt + DEMAND_LASTS_MS / 3) {
        askedAt = Date.now();
        await demand(false);
      }
    }
  }
}

/** A command that runs the loop for a moment can take the demand, but the job needs tending after it. */
async function someHolder(target: Target) {
  const holder = liveHolder(target.folder);
  if (holder && holder.role !== "pass") return holder;
  recordAppliedIfFirst(target.file, target.env);
  return detachWatcher(target, "tender");
}

/** Why waiting will not help, if it will not. */
function obstacleTo(row: AllocationStatus, status: FleetStatus, queued: boolean): string | undefined {
  const { stale, paused, unsaved } = status;
  if (paused) return "The fleet is paused. `reconcile resume` brings it back now.";
  if (stale) {
    const passing = queued && Date.now() < Date.parse(stale.since) + OUTAGE_PATIENCE_MS;
    return passing ? undefined : `Slurm gives no answer. ${stale.message}`;
  }
  if (row.state === "stalled") return `${row.name} is stalled. ${row.message}`;
  if (row.state === "stopped" || row.stopping) return `${row.name}: ${row.stopping ?? row.message}`;
  if (row.mode === null) return `${row.name} is no longer in the spec.`;
  return row.jobId === null ? unsaved : undefined;
}

function describeWait({ state, jobId, message, startsAt, successor, waiting, advice }: AllocationStatus) {
  const hint = advice ? ` ${advice}` : "";
  if (state === "running") {
    const next = successor ? `Job ${successor.jobId} is queued. ${successor.message}` : waiting;
    return `Job ${jobId} ends too soon. ${next ?? "Requesting another."}${hint}`;
  }
  if (state !== "pending") return waiting ?? message;
  return `Waiting for job ${jobId}. ${message}${expectedStart(startsAt ? Date.parse(startsAt) : undefined)}${hint}`;
}
