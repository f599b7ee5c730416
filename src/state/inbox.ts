import { rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../system/clock.ts";
import { EXIT, isUserError, messageOf, UserError } from "../system/errors.ts";
import { listIfPresent } from "../system/files.ts";
import { readJson, Unwritable, writeJson } from "./json.ts";
import { type Holder, liveHolder } from "./lease.ts";

/** What a command asks of the process that holds the lease. */
export type Request =
  | { type: "look" }
  | { type: "pass"; takeover: boolean }
  /** Someone waits for a job. `first` is false when they say so again. */
  | { type: "demand"; allocation: string; needsMs: number; first: boolean }
  | { type: "start" | "stop" | "restart"; name: string; force: boolean }
  | { type: "pause"; until?: number; force: boolean }
  | { type: "resume" }
  | { type: "down"; force: boolean }
  /** Give up the lease to a process that does more. */
  | { type: "yield" };

/** A demand lapses after this long. Whoever still waits repeats it sooner. */
export const DEMAND_LASTS_MS = 15 * SECOND;

/** How long the holder has to answer: it looks at the queue first, and squeue may be slow. */
const ANSWER_DEADLINE_MS = 2 * MINUTE;

const POLL_MS = 10;
const SLOW_POLL_MS = 200;

/** A request is for one holder, so that one left behind by a killed command is not obeyed days later. */
interface Envelope {
  epoch: number;
  request: Request;
}

interface Reply {
  error?: string;
  exitCode?: number;
}

let sent = 0;

/** Asks the holder and waits for its answer. False where it gave up the lease without taking the request. */
export async function ask(stateFolder: string, holder: Holder, request: Request): Promise<boolean> {
  const base = join(inboxFolder(stateFolder), `${Date.now()}-${hostname()}-${process.pid}-${sent++}`);
  try {
    writeJson(`${base}.ask`, { epoch: holder.epoch, request } satisfies Envelope);
  } catch (error) {
    throw new Unwritable(stateFolder, error);
  }
  try {
    for (let waited = 0; waited < ANSWER_DEADLINE_MS; ) {
      const pause = waited < SECOND ? POLL_MS : SLOW_POLL_MS;
      await sleep(pause);
      waited += pause;
      const gone = liveHolder(stateFolder)?.epoch !== holder.epoch;
      // Listing the folder makes NFS forget that the reply was missing a moment ago.
      listIfPresent(inboxFolder(stateFolder));
      const reply = readJson<Reply>(`${base}.reply`);
      if (reply?.error !== undefined) throw new UserError(reply.error, reply.exitCode);
      if (reply || gone) return reply !== undefined;
    }
    throw new UserError(`The watcher (pid ${holder.pid} on ${holder.host}) did not answer in two minutes.`);
  } finally {
    for (const suffix of [".ask", ".reply"]) rmSync(base + suffix, { force: true });
  }
}

/** Hands each waiting request to `handle`, in the order of asking, and answers when that has ended. */
export function serveInbox(
  stateFolder: string,
  epoch: number,
  handle: (request: Request) => Promise<void>,
): void {
  const folder = inboxFolder(stateFolder);
  for (const name of listIfPresent(folder).sort()) {
    const file = join(folder, name);
    if (name.startsWith(".")) continue;
    if (name.endsWith(".reply")) {
      if (Date.now() - Number.parseInt(name) > 10 * MINUTE) rmSync(file, { force: true });
      continue;
    }
    const envelope = readJson<Envelope>(file);
    rmSync(file, { force: true });
    // A batch job announces its start with an empty file.
    if (name === "look") handle({ type: "look" }).catch(() => {});
    else if (envelope?.request && envelope.epoch === epoch) {
      void answer(file.replace(/\.ask$/, ".reply"), handle(envelope.request));
    }
  }
}

export function inboxFolder(stateFolder: string): string {
  return join(stateFolder, "inbox");
}

async function answer(file: string, handled: Promise<void>): Promise<void> {
  const reply = await handled.then(
    (): Reply => ({}),
    (error: unknown): Reply => ({
      error: messageOf(error),
      exitCode: isUserError(error) ? error.exitCode : EXIT.failed,
    }),
  );
  try {
    writeJson(file, reply);
  } catch {
    // The disk is full. The command gives up at its deadline, and the watcher has said why.
  }
}
