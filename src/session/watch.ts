import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { ask } from "../state/inbox.ts";
import { type Holder, liveHolder } from "../state/lease.ts";
import { downMark, markUp } from "../state/source.ts";
import { SECOND } from "../system/clock.ts";
import { messageOf, UserError } from "../system/errors.ts";
import type { Target } from "./locate.ts";
import { Session } from "./session.ts";
import { type LoadedSpec, specInForce } from "./spec-file.ts";
import { stampOf } from "./stamp.ts";

/** How often a standby looks at the lease. */
const STANDBY_MS = SECOND;

/** A tender waits this long for the demand that it was started for, and for another after its last release. */
const TENDER_LINGERS_MS = 2 * SECOND;

export interface WatchOptions {
  /** A `tender` is the watcher that `exec` leaves: it tends allocations only, and ends when nothing is held. */
  role: "watcher" | "tender";
  logger: Logger;
  takeover: boolean;
  signal: AbortSignal;
}

/** Holds the lease whenever it can be had, and stands by otherwise, until it is told to end or the fleet is down. */
export async function watchFleet(target: Target, first: LoadedSpec, options: WatchOptions): Promise<void> {
  const { role, logger, signal } = options;
  const { folder } = target;
  if (role === "watcher") markUp(folder);
  const knownDown = downMark(folder);
  let spec = first;
  let takeover = options.takeover;
  let said: string | undefined;
  const sayOnce = (message: string) => {
    if (message !== said) logger.info({ name: target.fleet }, message);
    said = message;
  };

  for (let rounds = 0; !signal.aborted && (downMark(folder) ?? knownDown) === knownDown; rounds++) {
    const holder = liveHolder(folder);
    if (holder && isSuperfluous(role, holder, rounds === 0)) return;
    if (holder?.role === "watcher")
      sayOnce(`Standing by for the watcher on ${holder.host} (pid ${holder.pid}).`);
    else if (holder && role === "watcher") await ask(folder, holder, { type: "yield" });

    let session: Session | undefined;
    try {
      if (stampOf(target.file).text !== spec.stamp.text) spec = latest(target, spec);
      session = Session.open(target, spec, {
        role,
        scope: role === "watcher" ? "fleet" : "on-demand",
        logger,
        watchJobs: true,
      });
    } catch (error) {
      if (rounds === 0) throw error;
      sayOnce(messageOf(error));
    }
    if (session) {
      sayOnce(`Watching ${target.file}.`);
      if (takeover) void session.handle({ type: "pass", takeover });
      takeover = false;
      const end = await serve(session, options);
      spec = session.spec;
      if (end === "closed" || end === "down") return;
      sayOnce(
        end === "lost" ? "The lease is gone, so nothing is done until it is had again." : "Making way.",
      );
      if (end === "lost") continue;
    }
    await sleep(STANDBY_MS, undefined, { signal }).catch(() => {});
  }
}

async function serve(session: Session, { role, signal }: WatchOptions) {
  const close = () => void session.end("closed");
  signal.addEventListener("abort", close);
  let heldAt = Date.now();
  const endIfEmpty = () => {
    const { roster, wishes, settled } = session.loop;
    const holds = [...roster.allocations.values()].some((one) => wishes.tends(one) && one.holdsSomething);
    if (holds || !settled) heldAt = Date.now();
    else if (Date.now() - heldAt >= TENDER_LINGERS_MS) close();
  };
  const timer = role === "tender" ? setInterval(endIfEmpty, SECOND) : undefined;
  const end = await session.ended;
  clearInterval(timer);
  signal.removeEventListener("abort", close);
  return end;
}

/** One watcher a host is enough, and a tender is not needed beside any watcher. */
function isSuperfluous(role: WatchOptions["role"], holder: Holder, atStart: boolean): boolean {
  if (role === "tender") return holder.role !== "pass";
  if (holder.role !== "watcher" || holder.host !== hostname() || holder.pid === process.pid) return false;
  if (!atStart) return true;
  throw new UserError(`This fleet is already watched on this host, ${holder.host}, by pid ${holder.pid}.`);
}

/** The file's spec, or else the best that is known of it. */
function latest(target: Target, known: LoadedSpec): LoadedSpec {
  const stamp = stampOf(target.file);
  try {
    const spec = specInForce(target.file, target.env);
    if (spec.fleet.name === target.fleet) return spec;
    return { ...known, stamp, rejected: `${target.file}: its fleet has changed. Change it back.` };
  } catch (error) {
    return { ...known, stamp, rejected: messageOf(error) };
  }
}
