import { SECOND } from "../../src/system/clock.ts";
import { nextLook } from "../backoff.ts";
import { answerOf } from "../effects.ts";
import { COMPLIED } from "../wish.ts";
import {
  type Change,
  changeOf,
  graceOf,
  isInReach,
  isRemote,
  mayHaveLostStep,
  paneOf,
  rule,
  stopEffect,
  type WorkerSituation,
} from "./situation.ts";

/** An agent is only stopped on an answer of "not busy" that is this fresh. */
const FRESH_MS = SECOND;
const LONGEST_POLL_MS = 5 * SECOND;

/** After an outage of the file server, a host that is well looks silent until its next beat. */
const SILENCE_PATIENCE_MS = 4 * SECOND;

const CAUSES: Record<Change, string> = {
  duplicate: "it runs on another login node too",
  stop: "that was asked for",
  removal: "it is no longer in the spec",
  restart: "a restart was asked for",
  takeover: "this host is taking it over",
  move: "its allocation no longer uses the job that it runs in",
  edit: "its spec has changed",
};

export const changeWanted = rule("ChangeWanted", {
  when: changeOf,
  remember: () => ({ activity: undefined }),
});

export const reprieved = rule("Reprieved", { when: (s) => s.sighting.kind !== "running" || !changeOf(s) });

export const stop = rule("Stop", {
  when: (s) => (s.memory.force || (hasTurn(s) && !mayBeBusy(s))) && changeOf(s),
  remember: (s, change) => ({
    counted: true,
    problem: undefined,
    rolling: change === "edit" || (s.wish === "keep" && s.memory.rolling),
  }),
  effect: stopEffect,
  say: (_, change) => `Stopping it, because ${CAUSES[change]}.`,
});

export const askIfBusy = rule("AskIfBusy", {
  when(s) {
    const { activity } = s.memory;
    const dueAt = activity ? nextLook(activity.since, activity.at, FRESH_MS / 2, LONGEST_POLL_MS) : 0;
    return hasTurn(s) && isInReach(s) && s.time.reached(dueAt);
  },
  effect: () => ({ type: "probe", question: "busy" }),
});

export const busyAnswered = rule("BusyAnswered", {
  when: (s) => answerOf(s, "probed")?.health,
  remember: ({ memory, time }, health) => ({
    activity: { ...health, at: time.now, since: memory.activity?.since ?? time.now },
  }),
});

export const strays = rule("Strays", {
  when: (s) => (s.sighting.kind === "stray" && s.wish !== "leave") || mayHaveLostStep(s),
  effect: stopEffect,
  say: () => "Ending the processes that outlived its session.",
});

/** A silent host is about to be given up on, unless it speaks. */
export function isDoubtingHost({ sighting, wish, failure }: WorkerSituation): boolean {
  return sighting.kind === "silent" && wish !== "leave" && failure === undefined;
}

export const hostSilent = rule("HostSilent", {
  when: ({ sighting, memory }) => sighting.kind === "silent" && memory.silentSince === undefined,
  remember: ({ time }) => ({ silentSince: time.now }),
});

export const hostLost = rule("HostLost", {
  when: ({ sighting, wish, takeover, memory: { silentSince = Infinity }, time }) =>
    sighting.kind === "silent" &&
    wish !== "leave" &&
    (takeover || time.reached(silentSince + SILENCE_PATIENCE_MS)) &&
    sighting.host,
  effect: () => ({ type: "disown" }),
  say: (_, host) => `Giving up on its copy on ${host}, which stops it if it comes back.`,
});

/** The note that gave up on that copy went with the state folder. */
export const remains = rule("RemainsElsewhere", {
  when: (s) => s.wish !== "leave" && paneOf(s)?.remainsOn,
  effect: () => ({ type: "disown" }),
  say: (_, host) => `Having ${host} clear away an earlier copy, which has exited.`,
});

export const takenOver = rule("TakenOver", {
  when: (s) => s.takeover && s.failure !== undefined && isRemote(s),
  effect: () => ({ type: "disown" }),
  say: (s) => `${paneOf(s)?.host} does not answer. Taking over as asked; it stops its copy if it comes back.`,
});

/** A stop that failed is decided anew: it may no longer be wanted, and an agent may have taken a task since. */
export const askAgain = rule("AskAgain", {
  when: (s) =>
    isStillThere(s) && s.sighting.kind === "running" && (!changeOf(s) || (!s.memory.force && canBeBusy(s))),
  remember: () => ({ activity: undefined, health: undefined, counted: undefined }),
});

export const stopAgain = rule("StopAgain", { when: (s) => isStillThere(s), effect: stopEffect });

export const leftNode = rule("LeftNode", {
  when: (s) => answerOf(s, "leftNode"),
  remember: () => ({ onNode: undefined }),
});

export const stopped = rule("Stopped", {
  when: (s) => !isStillThere(s),
  remember: ({ sighting }) => (sighting.kind === "absent" ? COMPLIED : {}),
});

export const nothingToStop = rule("NothingToStop", {
  when: ({ memory, wish }) => wish === "stop" && (memory.asked || memory.force || memory.rolling),
  remember: () => ({ ...COMPLIED, rolling: undefined }),
});

export const forgotten = rule("Removed", {
  when: (s) =>
    !s.replica &&
    (s.wish !== "leave" || !s.declared) &&
    (s.sighting.kind === "absent" || s.sighting.kind === "external") &&
    !mayHaveLostStep(s),
  say: () => "It is no longer part of the fleet. Its checkout and log stay.",
});

export const unseen = rule("Unseen", {
  when: ({ sighting }) => sighting.kind === "unknown" && sighting.message,
  remember: () => ({ silentSince: undefined }),
  say: (_, message) => message,
});

export const seenAgain = rule("SeenAgain", { when: ({ sighting }) => sighting.kind !== "unknown" });

export const external = rule("External", {
  when: ({ sighting }) => sighting.kind === "external",
  say: () => "A session of its name runs on your default tmux server, so no second one is started.",
});

export const externalNamed = rule("NamedByUser", {
  when: ({ memory }) => memory.asked,
  effect: (s) => ({ type: "stop", graceMs: graceOf(s), only: "external" }),
  say: () => "Stopping the session on your default tmux server, as asked.",
});

export const externalGone = rule("ExternalGone", {
  when: ({ sighting, wish }) => sighting.kind !== "external" || wish === "remove",
});

/** Edits go one replica at a time. */
function hasTurn(s: WorkerSituation): boolean {
  return changeOf(s) !== "edit" || s.rollingSibling === undefined || s.memory.rolling === true;
}

/** Only a Cursor worker, which has a port, can say that it is busy. */
function canBeBusy(s: WorkerSituation): boolean {
  return paneOf(s)?.mark.port !== undefined && changeOf(s) !== "takeover";
}

/** No answer is not "idle". */
function mayBeBusy(s: WorkerSituation): boolean {
  if (!canBeBusy(s)) return false;
  const { activity } = s.memory;
  const free = activity?.state === "idle" || activity?.state === "disconnected";
  return !free || s.time.now > activity.at + FRESH_MS;
}

/** The stop failed, or was cut short. A run that began since is not the one that was to be stopped. */
function isStillThere(s: WorkerSituation): boolean {
  return (
    s.sighting.kind === "stray" || (s.failure !== undefined && paneOf(s)?.run === s.memory.run && !!paneOf(s))
  );
}
