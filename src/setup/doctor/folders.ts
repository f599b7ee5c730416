import { existsSync, lstatSync, rmSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { quote } from "shlex";
import { stateFolder } from "../../state/paths.ts";
import { codeOf, messageOf } from "../../system/errors.ts";
import { fleetSocket, makeGuardedFolder } from "../../tmux/paths.ts";
import { LONGEST_SOCKET_BYTES } from "../../tmux/socket.ts";
import { withTilde } from "../tilde.ts";
import { type Finding, ok, problem, problemFrom, warning } from "./finding.ts";

/** One worker's two logs. */
const LOW_BYTES = 20e6;

/** statfs's numbers for tmpfs and ramfs. */
const IN_MEMORY = [0x01021994, 0x858458f6];

const ELSEWHERE = "set XDG_STATE_HOME to a folder that all login nodes share";

export function checkFolders(fleet: string, env: NodeJS.ProcessEnv): Finding[] {
  return [checkState(stateFolder(fleet, env), env), ...checkSocket(fleetSocket(fleet, env))];
}

function checkState(folder: string, env: NodeJS.ProcessEnv): Finding {
  const shown = withTilde(folder, env);
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  // Only a write finds a quota that is used up.
  const probe = join(nearest, `.doctor.${hostname()}.${process.pid}`);
  try {
    writeFileSync(probe, "probe", { flush: true });
  } catch (error) {
    const isFull = ["ENOSPC", "EDQUOT"].includes(codeOf(error) ?? "") || /-122\b/.test(messageOf(error));
    const mend = isFull ? "Free some space" : `Make ${nearest} a folder that you can write`;
    return problem(
      "state",
      `${shown} cannot be written (${isFull ? "the disk or quota is full" : codeOf(error)}).`,
      `${mend}, or ${ELSEWHERE}.`,
    );
  } finally {
    if (existsSync(probe)) rmSync(probe);
  }
  const { type, bavail, bsize } = statfsSync(nearest);
  if (nearest === folder && (statSync(folder).mode & 0o077) !== 0)
    return warning(
      "state",
      `${shown} is open to other users, and holds the workers' logs.`,
      `Run \`chmod 700 ${quote(folder)}\`.`,
    );
  if (bavail * bsize < LOW_BYTES)
    return warning("state", `The disk of ${shown} is nearly full.`, `Free some space, or ${ELSEWHERE}.`);
  if (IN_MEMORY.includes(type))
    return warning(
      "state",
      `${shown} is in memory: a reboot loses it, and other login nodes do not see it.`,
      `Run \`reconcile down\`, and ${ELSEWHERE}.`,
    );
  return ok("state", shown);
}

function checkSocket(socket: string): Finding[] {
  if (Buffer.byteLength(socket) > LONGEST_SOCKET_BYTES)
    return [
      problem(
        "state",
        `The path of tmux's socket, ${socket}, is too long for Linux.`,
        "Set TMUX_TMPDIR to a shorter local folder, or unset it.",
      ),
    ];
  try {
    if (lstatSync(dirname(socket), { throwIfNoEntry: false })) makeGuardedFolder(dirname(socket));
    return [];
  } catch (error) {
    return [problemFrom("state", messageOf(error))];
  }
}
