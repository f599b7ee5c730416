import { lstatSync, mkdirSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../system/errors.ts";

/** The socket that `tmux -L reconcile-<fleet>` uses. */
export function fleetSocket(fleet: string, env: NodeJS.ProcessEnv): string {
  return join(socketFolder(env), `reconcile-${fleet}`);
}

/** The socket of the user's own server. */
export function defaultSocket(env: NodeJS.ProcessEnv): string {
  return join(socketFolder(env), "default");
}

/** Beside the socket, so on local disk. The dot keeps it apart from every fleet's socket. */
export function runFolderPath(fleet: string, env: NodeJS.ProcessEnv): string {
  return join(socketFolder(env), `reconcile.${fleet}`);
}

/** Makes the run folder where it is missing, as it may be at any time: sites clean /tmp. */
export function makeRunFolder(fleet: string, env: NodeJS.ProcessEnv): string {
  const folder = runFolderPath(fleet, env);
  makeGuardedFolder(dirname(folder));
  makeGuardedFolder(folder);
  return folder;
}

/** Anyone can make a name in /tmp first, and launch files hold secrets and are run. */
export function makeGuardedFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== uid() || (stats.mode & 0o077) !== 0) {
    throw new UserError(
      `Expected ${folder} to be a folder of yours with mode 700, but it has owner ${stats.uid} and mode ` +
        `${(stats.mode & 0o777).toString(8)}. Correct that, or set TMUX_TMPDIR to another local folder.`,
    );
  }
}

function socketFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.TMUX_TMPDIR || "/tmp", `tmux-${uid()}`);
}

function uid(): number {
  return process.getuid?.() ?? userInfo().uid;
}
