import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { watcherLogFiles } from "../state/history.ts";
import { makePrivateFolder } from "../state/json.ts";
import { type Holder, liveHolder } from "../state/lease.ts";
import { SECOND } from "../system/clock.ts";
import { UserError } from "../system/errors.ts";
import { withoutComments } from "../system/script.ts";
import { createSessions } from "../tmux/sessions.ts";
import type { Target } from "./locate.ts";
import supervise from "./supervise.sh?raw";

/** The tmux sessions that detached watchers run in. */
export const WATCHER_SESSIONS = { watcher: "reconcile-watcher", tender: "reconcile-tender" };

const START_DEADLINE_MS = 60 * SECOND;

/** A session of that name may have been on its way out, so it is asked for again this often. */
const ASK_AGAIN_MS = SECOND;

/** The command of a watcher that something else keeps alive: tmux, systemd, cron or a job. */
export function supervisedArgv(
  file: string,
  role: keyof typeof WATCHER_SESSIONS = "watcher",
): [string, ...string[]] {
  const launcher = realpathSync(process.argv[1] ?? "");
  return [process.execPath, launcher, "--watch", `--supervised=${role}`, `--file=${file}`];
}

/** That command under a shell that runs it again whenever it dies. */
export function restartingArgv(folder: string, file: string, role?: keyof typeof WATCHER_SESSIONS): string[] {
  return [
    "/bin/sh",
    "-c",
    withoutComments(supervise),
    "supervise",
    watcherLogFiles(folder)[1],
    ...supervisedArgv(file, role),
  ];
}

/**
 * Starts a watcher in tmux on this host, restarted if it dies. Resolves with the holder once the fleet is looked
 * after: by it, or by one elsewhere that it stands by for.
 */
export async function detachWatcher(target: Target, role: keyof typeof WATCHER_SESSIONS): Promise<Holder> {
  const { fleet, env, folder, file } = target;
  const argv = restartingArgv(folder, file, role);
  makePrivateFolder(folder);
  const began = Date.now();
  for (let askedAt = 0; Date.now() < began + START_DEADLINE_MS; await sleep(10)) {
    const before = liveHolder(folder);
    if (before?.host === hostname() && before.role === "watcher") return before;
    if (Date.now() > askedAt + ASK_AGAIN_MS) {
      await createSessions({ fleet, env }).open({ name: WATCHER_SESSIONS[role], argv, env, cwd: "/" });
      askedAt = Date.now();
    }
    if (before && (before.role === "watcher" || role === "tender")) return before;
  }
  throw new UserError(`The watcher did not start within a minute. See ${watcherLogFiles(folder)[1]}.`);
}
