import { type Context, locate, specOf, type Target } from "../session/locate.ts";
import { resumeService } from "../setup/service/resume.ts";
import { replicasOf } from "../spec/replicas.ts";
import { liveHolder } from "../state/lease.ts";
import { markUp, recordAppliedIfFirst } from "../state/source.ts";
import type { FleetStatus } from "../status/types.ts";
import { type Row, rowsNamed } from "../status/verdicts.ts";
import { EXIT, UserError } from "../system/errors.ts";
import { follow, isBlocked } from "./follow.ts";
import { nameOrOnly } from "./named.ts";
import { warn } from "./say.ts";

export interface BringUpOptions {
  force?: boolean;
  timeout?: string;
}

/** `start` and `restart`: they wait until what was named runs, or waits for something slow such as the queue. */
export async function bringUp(
  verb: "start" | "restart",
  context: Context,
  options: BringUpOptions,
  typed?: string,
) {
  const target = await locate(context);
  const name = await nameOrOnly(target, typed);
  const { fleet } = await specOf(target);
  if (process.stdin.isTTY) await (await import("./offer-login.ts")).offerLogin(fleet, name, context.env);
  const isAllocation = fleet.allocations.some((allocation) => allocation.name === name);
  // A service goes first, so that workers start under it and not in this login.
  const isKnown = isAllocation || fleet.workers.flatMap(replicasOf).some((one) => one.name === name);
  const needsWatcher = verb === "start" && !(isKnown && (await startedService(target)));

  const lagging = (status: FleetStatus) => rowsNamed(status, name).filter((row) => !isUnderWay(row));
  const request = (type: typeof verb) => ({ type, name, force: options.force ?? false });
  const outcome = await follow(target, {
    request: request(verb),
    reminder: isAllocation ? { type: "demand", allocation: name, needsMs: 0, first: false } : undefined,
    timeout: options.timeout,
    lagging,
    isOver: (status) => lagging(status).every((row) => isBlocked(row, status) || row.state === "backoff"),
  }).catch(async (error: unknown) => {
    // What stalled recovers by itself, but only under a watcher.
    if (needsWatcher && error instanceof UserError && error.exitCode === EXIT.failed)
      await ensureWatcher(target);
    throw error;
  });
  if (needsWatcher) await ensureWatcher(target);

  const rows = rowsNamed(outcome, name);
  const failed = rows.find((row) => row.state === "backoff");
  if (failed) throw new UserError(`${failed.name} did not stay up: ${failed.message}`);
  const [first, ...others] = rows;
  if (first === undefined) return warn(`${name} has no replicas. Raise \`replicas\` in the spec to run it.`);
  const detail = first.message === "Running." ? "" : ` ${first.message}`;
  warn(`${first.name}${others.length > 0 ? ` and ${others.length} more` : ""}: ${first.state}.${detail}`);
}

/** Leaves a detached watcher where none is live. */
export async function ensureWatcher(target: Target): Promise<void> {
  if (liveHolder(target.folder)?.role === "watcher" || (await startedService(target))) return;
  recordAppliedIfFirst(target.file, target.env);
  markUp(target.folder);
  const { pid, host } = await (await import("../session/detach.ts")).detachWatcher(target, "watcher");
  warn(`Started a watcher for the fleet: pid ${pid} on ${host}.`);
}

async function startedService(target: Target): Promise<boolean> {
  const said = liveHolder(target.folder)?.role === "watcher" ? undefined : await resumeService(target);
  if (said !== undefined) warn(said);
  return said !== undefined;
}

function isUnderWay(row: Row): boolean {
  const { state, reason } = row;
  if (state === "running") return !("change" in row && row.change === "restart");
  return state === "waiting" || state === "external" || (state === "pending" && reason !== "Starting");
}
