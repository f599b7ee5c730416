import { hostname } from "node:os";
import { type Context, requireSpecFile, specOf, type Target, targetOf } from "../../session/locate.ts";
import { createLogger } from "../../session/logger.ts";
import { onInterrupt } from "../../session/signals.ts";
import { specInForce } from "../../session/spec-file.ts";
import { type WatchOptions, watchFleet } from "../../session/watch.ts";
import { liveHolder } from "../../state/lease.ts";
import { downMark } from "../../state/source.ts";

/** `reconcile --watch` in the foreground. */
export async function watchHere(target: Target, { takeover = false }): Promise<void> {
  await watchUntilInterrupted(target, { role: "watcher", logger: createLogger(target.env), takeover });
}

/** A watcher that no person has just asked for, so it goes by the last good spec, and leaves `down` down. */
export async function watchSupervised(context: Context, role: WatchOptions["role"]): Promise<void> {
  const target = targetOf(specInForce(requireSpecFile(context, "use"), context.env), context.env);
  const holder = liveHolder(target.folder);
  if (role === "watcher" && downMark(target.folder) !== undefined) return;
  if (holder?.role === "watcher" && holder.host === hostname()) return;
  const logger = createLogger(target.env, target.folder);
  process.on("uncaughtExceptionMonitor", (error) => logger.error(error.stack));
  await watchUntilInterrupted(target, { role, logger, takeover: false });
}

async function watchUntilInterrupted(target: Target, options: Omit<WatchOptions, "signal">): Promise<void> {
  const interrupted = new AbortController();
  onInterrupt(() => interrupted.abort());
  await watchFleet(target, await specOf(target), { ...options, signal: interrupted.signal });
  options.logger.info({ name: target.fleet }, "No longer watching.");
}
