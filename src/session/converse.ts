import { setTimeout as sleep } from "node:timers/promises";
import { ask, DEMAND_LASTS_MS, type Request } from "../state/inbox.ts";
import { liveHolder } from "../state/lease.ts";
import type { FleetStatus } from "../status/types.ts";
import { type Line, remoteLine } from "./line.ts";
import type { Target } from "./locate.ts";
import { onInterrupt } from "./signals.ts";

export interface Conversation {
  request: Request;
  /** Whether the command has what it waits for. `local`: the loop runs in this process. */
  isOver(status: FleetStatus, local: boolean): boolean;
  /** A demand to repeat for as long as the command waits. */
  reminder?: Request;
  timeoutMs?: number;
  /** The command may wait long, so a job's end should wake its loop. */
  watchJobs?: boolean;
  /** The command is being ended, by a signal or its time limit, with the request made but not yet carried out. */
  onLeave?(local: boolean): void;
}

/**
 * Makes a request and follows the fleet until it is over. The lease's holder does the work; where there is none,
 * or it ends meanwhile, this process runs the loop itself.
 */
export async function converse(
  target: Target,
  talk: Conversation,
): Promise<{ status: FleetStatus; timedOut: boolean }> {
  const deadline = Date.now() + (talk.timeoutMs ?? Infinity);
  let { request } = talk;
  for (;;) {
    const line = await connect(target, talk);
    let forget = () => {};
    try {
      if (!(await line.ask(request))) continue;
      forget = onInterrupt((code) => {
        talk.onLeave?.(line.local);
        // A loop in this process gives up its lease first, and then exits.
        if (!line.local) process.exit(code);
      });
      // Every other request can be made twice.
      if (request.type === "restart") request = { type: "look" };
      let askedAt = Date.now();
      for (let status = await line.next(); status; status = await line.next()) {
        if (talk.isOver(status, line.local)) return { status, timedOut: false };
        if (Date.now() >= deadline) {
          talk.onLeave?.(line.local);
          return { status, timedOut: true };
        }
        if (talk.reminder && Date.now() > askedAt + DEMAND_LASTS_MS / 3) {
          askedAt = Date.now();
          await line.ask(talk.reminder);
        }
      }
    } finally {
      forget();
      await line.close();
    }
  }
}

async function connect(target: Target, { request, watchJobs }: Conversation): Promise<Line> {
  for (;;) {
    const holder = liveHolder(target.folder);
    if (holder && holder.role !== "tender") return remoteLine(target, holder);
    // The watcher that `exec` left has that caller's environment, which is not the one to start workers in.
    const { localLine } = await import("./local-line.ts");
    if (holder) await ask(target.folder, holder, { type: "yield" });
    const line = await localLine(target, { name: "name" in request ? request.name : undefined, watchJobs });
    if (line) return line;
    await sleep(10);
  }
}
