import { SECOND } from "../../src/system/clock.ts";
import { doubling } from "../backoff.ts";
import { answerOf } from "../effects.ts";
import { COMPLIED } from "../wish.ts";
import { countFailure, FRESH_START, failedWith, isRetryDue } from "./failing.ts";
import { graceOf, mayHaveLostStep, paneOf, rule, targetOf, type WorkerSituation } from "./situation.ts";

/** A blocked worker's needs are checked again at least this often, so that it recovers by itself. */
const LONGEST_RECHECK_MS = 30 * SECOND;

export const found = rule("Found", {
  when: paneOf,
  remember: (s, { run, kind }) => ({
    silentSince: undefined,
    ...(run === s.memory.run ? { counted: kind === "exited" && s.memory.counted } : newRun(s, run)),
  }),
});

export const started = rule("Started", {
  when: (s) => paneOf(s)?.run !== s.memory.run && paneOf(s),
  remember: (s, { run }) => ({
    ...newRun(s, run),
    restarts: s.memory.run === undefined ? 0 : (s.memory.restarts ?? 0) + 1,
  }),
  say: ({ memory }, pane) =>
    `Started${pane.kind === "running" ? ` as pid ${pane.pid}` : ""}. ${memory.note ?? ""}`.trim(),
});

export const wanted = rule("Wanted", {
  when: (s) => s.sighting.kind === "absent" && !mayHaveLostStep(s) && targetOf(s) && isRetryDue(s),
  remember: (s) => ({
    ...COMPLIED,
    nudged: undefined,
    silentSince: undefined,
    ...((s.memory.nudged || s.memory.failedRevision !== s.replica?.worker.revision) && FRESH_START),
  }),
  effect: () => ({ type: "prepare" }),
});

export const launch = rule("Launch", {
  when(s) {
    const answer = answerOf(s, "prepared");
    return s.sighting.kind === "absent" && answer?.target === targetOf(s) && answer;
  },
  remember: ({ seat }, { note }) => ({ note, blocks: undefined, onNode: seat && true }),
  effect: () => ({ type: "start" }),
});

export const blocked = rule("Blocked", {
  when: (s) => answerOf(s, "blocked"),
  remember(s, { reason, message }) {
    const blocks = (s.memory.blocks ?? 0) + 1;
    const retryAt = s.time.now + doubling(blocks, s.time, SECOND, LONGEST_RECHECK_MS);
    return { problem: { reason, message }, blocks, retryAt, ...failedWith(s) };
  },
  say: ({ memory }, { reason, message }) => (memory.problem?.reason === reason ? "" : message),
  alert: ({ memory }, { reason }) => memory.problem?.reason !== reason,
});

export const startFailed = rule("StartFailed", {
  when: ({ failure }) => failure,
  remember: (s, message) => countFailure(s, { reason: "StartFailed", message }, false),
  say: (_, message) => message,
});

/** The preparation was cut short, or is out of date already. */
export const overtaken = rule("Overtaken", { when: () => true });

/** Something is there that the next look must deal with, or nothing is to run any more. */
export const stallMoot = rule("StallMoot", {
  when: (s) =>
    !targetOf(s) ||
    mayHaveLostStep(s) ||
    (s.sighting.kind !== "absent" && (s.sighting.kind !== "exited" || isRetryDue(s))),
});

function newRun(s: WorkerSituation, run: string) {
  const onNode = paneOf(s)?.mark.jobId === undefined ? undefined : true;
  return { run, onNode, startedAt: s.time.now, counted: undefined, health: undefined, graceMs: graceOf(s) };
}
