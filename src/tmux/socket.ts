import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, UserError } from "../system/errors.ts";
import { listIfPresent } from "../system/files.ts";
import { signalProcess } from "../system/signal.ts";
import { SERVER_MARKER } from "./launch-file.ts";
import { makeGuardedFolder } from "./paths.ts";

/** The kernel's limit on the path of a socket. */
export const LONGEST_SOCKET_BYTES = 107;
const REPAIR_POLL_MS = 20;
const REPAIR_POLLS = 250;
/** A server that is just starting or ending has no socket either, and is left alone for this many polls. */
const POLLS_BEFORE_SIGNAL = 10;

/** Whether the fleet's server is there. One that has lost its socket is told to make it again. */
export async function reachServer(socket: string): Promise<boolean> {
  for (let poll = 1; poll <= REPAIR_POLLS; poll++) {
    if (await isListening(socket)) return true;
    const pid = findServer(socket);
    if (pid === undefined) return false;
    if (poll % POLLS_BEFORE_SIGNAL === 0) {
      makeGuardedFolder(dirname(socket));
      signalProcess(pid, "SIGUSR1");
    }
    await sleep(REPAIR_POLL_MS);
  }
  throw new UserError(
    `The tmux server is running, but has lost its socket ${socket} and does not make it again.`,
  );
}

export async function isListening(socket: string): Promise<boolean> {
  if (Buffer.byteLength(socket) > LONGEST_SOCKET_BYTES) {
    throw new UserError(
      `The tmux socket ${socket} is longer than ${LONGEST_SOCKET_BYTES} bytes. Shorten TMUX_TMPDIR or the fleet's name.`,
    );
  }
  return new Promise((resolve, reject) => {
    const probe = connect(socket, () => {
      probe.destroy();
      resolve(true);
    });
    probe.on("error", (error) => {
      const code = codeOf(error);
      if (code === "ENOENT" || code === "ECONNREFUSED") resolve(false);
      // Its queue of clients is full, or it is just ending: tmux itself will say which.
      else if (code === "EAGAIN" || code === "ECONNRESET") resolve(true);
      else reject(error);
    });
  });
}

function findServer(socket: string): number | undefined {
  const pid = listIfPresent("/proc").find((entry) => /^\d/.test(entry) && isServer(entry, socket));
  return pid === undefined ? undefined : Number(pid);
}

function isServer(pid: string, socket: string): boolean {
  try {
    return (
      readFileSync(`/proc/${pid}/comm`, "utf8").startsWith("tmux: server") &&
      readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(`${SERVER_MARKER}=${socket}`)
    );
  } catch {
    // It has ended, or is another user's.
    return false;
  }
}
