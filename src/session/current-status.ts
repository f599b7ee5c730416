import { setTimeout as sleep } from "node:timers/promises";
import { ask } from "../state/inbox.ts";
import { Unwritable } from "../state/json.ts";
import { readLastGood } from "../state/last-good.ts";
import { liveHolder } from "../state/lease.ts";
import { readStatus, watcherOf } from "../state/published.ts";
import type { FleetStatus } from "../status/types.ts";
import { MINUTE, SECOND } from "../system/clock.ts";
import type { Target } from "./locate.ts";

/** A new holder publishes within moments. One that has not by now cannot write, and is not waited for. */
const FIRST_STATUS_MS = 2 * SECOND;

/** A holder publishes after each resync. This allows for a slow squeue, and for another host's clock. */
const OVERDUE_MS = 2 * MINUTE;

/** What the lease's holder has published, or else what a look of our own finds. `refresh` has it look first. */
export async function currentStatus(target: Target, { refresh = false } = {}): Promise<FleetStatus> {
  let holder = liveHolder(target.folder);
  if (holder && refresh) {
    try {
      await ask(target.folder, holder, { type: "look" });
    } catch (error) {
      // Where the request cannot be written, neither can the holder's status.
      if (!(error instanceof Unwritable)) throw error;
      return { ...(await observedStatus(target)), watcher: watcherOf(holder), unsaved: unsaved(target) };
    }
  }
  for (const deadline = Date.now() + FIRST_STATUS_MS; holder && Date.now() < deadline; await sleep(20)) {
    const status = publishedStatus(target);
    if (status) return status;
    holder = liveHolder(target.folder);
  }
  const status = await observedStatus(target);
  return holder ? { ...status, watcher: watcherOf(holder), unsaved: unsaved(target) } : status;
}

/** Undefined where no holder is live, or it has published nothing lately. It costs a few small reads. */
export function publishedStatus({ folder }: Target): FleetStatus | undefined {
  const holder = liveHolder(folder);
  const status = holder && readStatus(folder, holder);
  const lateMs = Date.now() - Date.parse(status?.observedAt ?? "") - OVERDUE_MS;
  const overdue = lateMs > 0 && !status?.stale && lateMs > (readLastGood(folder)?.fleet.resyncMs ?? Infinity);
  return overdue ? undefined : status;
}

async function observedStatus(target: Target): Promise<FleetStatus> {
  const [{ observe }, { specInForce }] = await Promise.all([
    import("./observe.ts"),
    import("./spec-file.ts"),
  ]);
  return observe(target, specInForce(target.file, target.env), "status", (loop) => loop.status());
}

function unsaved({ folder }: Target): string {
  return `The watcher is not writing to ${folder}, so this is a look of our own.`;
}
