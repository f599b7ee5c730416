import { hostname } from "node:os";
import { type Context, requireSpecFile, type Target, targetOf } from "../../session/locate.ts";
import { readSpec } from "../../session/spec-file.ts";
import { ask } from "../../state/inbox.ts";
import { liveHolder } from "../../state/lease.ts";
import { markUp, recordApplied, recordSource, sourceOf } from "../../state/source.ts";
import type { FleetStatus } from "../../status/types.ts";
import { isAsAsked, rowsOf } from "../../status/verdicts.ts";
import { EXIT, UserError } from "../../system/errors.ts";
import type { Run } from "../define.ts";
import { follow, isBlocked } from "../follow.ts";
import { warn } from "../say.ts";
import { summarize } from "../summary.ts";

export interface PassOptions {
  wait?: boolean;
  timeout?: string;
  watch?: boolean;
  detach?: boolean;
  takeover?: boolean;
  moved?: boolean;
  supervised?: "watcher" | "tender";
}

/** `--wait` looks once more after this long, since a worker that fails at once is running for a moment. */
const SECOND_LOOK_MS = 100;

export const run: Run<PassOptions> = async (context, options) => {
  if (options.detach && !options.watch) throw new UserError("--detach goes with --watch.", EXIT.usage);
  if (options.supervised) return (await import("./watch.ts")).watchSupervised(context, options.supervised);
  const target = apply(context, options);
  if (options.detach) return detach(target, options);
  if (options.watch) return (await import("./watch.ts")).watchHere(target, options);
  warn(summarize(await pass(target, options)));
};

/** Takes a valid spec as the one that later commands mean. */
function apply(context: Context, { moved, watch, detach }: PassOptions): Target {
  const { env } = context;
  const target = targetOf(readSpec(requireSpecFile(context, "apply"), env, { moved }), env);
  if (moved && sourceOf(target.fleet, env) !== target.file) {
    const holder = liveHolder(target.folder);
    if (holder)
      throw new UserError(`First end the watcher of the old file: kill ${holder.pid}, on ${holder.host}.`);
    recordSource(target.fleet, target.file, env);
  }
  if (context.file === undefined && (!watch || detach)) warn(`Using ${target.file}`);
  try {
    recordApplied(target.file, env);
  } catch {
    // Taking the lease says why the state folder cannot be written.
  }
  return target;
}

async function pass(target: Target, { wait, timeout, takeover = false }: PassOptions): Promise<FleetStatus> {
  const lagging = (status: FleetStatus) => rowsOf(status).filter((row) => !isAsAsked(row) || row.waiting);
  let readyAt: number | undefined;
  return follow(target, {
    request: { type: "pass", takeover },
    timeout,
    watchJobs: wait,
    lagging,
    isOver(status) {
      const waitsFor = (row: (typeof status.workers)[number]) =>
        row.state !== "waiting" ||
        !status.allocations.some((one) => isBlocked(one, status) || one.state === "stopped");
      const hopeful = rowsOf(status).filter(
        (row) => !isAsAsked(row) && !isBlocked(row, status) && (!("worker" in row) || waitsFor(row)),
      );
      if (!status.settled || (wait && hopeful.length > 0)) readyAt = undefined;
      else readyAt ??= Date.now();
      return (
        readyAt !== undefined &&
        (!wait || status.workers.length === 0 || Date.now() >= readyAt + SECOND_LOOK_MS)
      );
    },
  });
}

async function detach(target: Target, { takeover = false }: PassOptions): Promise<void> {
  const said = await (await import("../../setup/service/resume.ts")).resumeService(target);
  if (said !== undefined) {
    const watcher = liveHolder(target.folder);
    if (watcher) await ask(target.folder, watcher, { type: "pass", takeover });
    return warn(said);
  }
  const { detachWatcher } = await import("../../session/detach.ts");
  const before = liveHolder(target.folder);
  markUp(target.folder);
  const holder = await detachWatcher(target, "watcher");
  await ask(target.folder, holder, { type: "pass", takeover });
  const watcher = `pid ${holder.pid} on ${holder.host}`;
  if (holder.host !== hostname()) warn(`The fleet is watched by ${watcher}. A watcher here stands by.`);
  else
    warn(
      `${before?.pid === holder.pid ? "Already watching" : "Watching"}: ${watcher}. See \`reconcile status\`.`,
    );
}
