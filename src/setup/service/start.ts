import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Target } from "../../session/locate.ts";
import { type Holder, liveHolder } from "../../state/lease.ts";
import { SECOND } from "../../system/clock.ts";
import { UserError } from "../../system/errors.ts";
import { cron } from "./cron.ts";
import { job, jobsOf } from "./job.ts";
import { fileOf, type Service, type Via } from "./record.ts";
import { systemd } from "./systemd.ts";
import type { Way } from "./way.ts";

export const WAYS: Record<Via, Way> = { systemd, cron, job };

/** How long a watcher gets to take the lease. A job that takes longer is waiting in the queue. */
const START_PATIENCE_MS = 15 * SECOND;

/** Has the service start its watcher, and says who watches the fleet. */
export async function startService(service: Service, target: Target): Promise<string> {
  const way = WAYS[service.via];
  await way.start(service, target);
  const holder = await awaitWatcher(target, (one) => one !== undefined);
  if (holder && service.via !== "job" && holder.host !== hostname())
    return `The fleet is watched by pid ${holder.pid} on ${holder.host}. A watcher here stands by.`;
  if (holder) return `Watching: pid ${holder.pid} on ${holder.host}. See \`reconcile status\`.`;

  const [live] = service.via === "job" ? await jobsOf(service, target) : [];
  if (live) return `The watcher starts with job ${live.id}. ${live.wait?.message ?? ""}`.trim();
  const log = service.via === "job" ? fileOf(service, target.env, "log") : "`journalctl --user`";
  throw new UserError(`No watcher came of ${way.describe(service)}. See ${log}.`);
}

/** The fleet's watcher, once that is as wanted or patience has run out. */
export async function awaitWatcher(
  target: Target,
  wanted: (holder: Holder | undefined) => boolean,
): Promise<Holder | undefined> {
  for (const deadline = Date.now() + START_PATIENCE_MS; ; await sleep(20)) {
    const holder = liveHolder(target.folder);
    const watcher = holder?.role === "watcher" ? holder : undefined;
    if (wanted(watcher) || Date.now() > deadline) return watcher;
  }
}
