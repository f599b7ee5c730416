import { MINUTE } from "../../src/system/clock.ts";
import { retryAfter, STEADY_MS } from "../backoff.ts";
import {
  changeOf,
  graceOf,
  isRemote,
  rule,
  stopEffect,
  targetOf,
  type WorkerMemory,
  type WorkerSituation,
} from "./situation.ts";

/** What a shell exits with when it cannot find, or cannot execute, a program. */
const NOT_RUNNABLE = new Set([126, 127]);

/** Only running the command tells whether its program is there now, so that is done rarely. */
const RETRY_NOT_RUNNABLE_MS = 5 * MINUTE;

/** This many quick exits in a row need a person. The worker goes on backing off. */
const CRASH_LOOP = 5;

export const FRESH_START = {
  failures: undefined,
  blocks: undefined,
  retryAt: undefined,
} satisfies WorkerMemory;

export const notRunnable = rule("ProgramMissing", {
  when: (s) =>
    s.sighting.kind === "exited" &&
    NOT_RUNNABLE.has(s.sighting.code) &&
    !s.memory.counted &&
    !wasSteady(s) &&
    !changeOf(s) &&
    `It exited with code ${s.sighting.code}, so a program is missing or not executable.`,
  remember: (s, message) => ({
    ...countFailure(s, { reason: "ProgramMissing", message }, false),
    retryAt: s.time.now + RETRY_NOT_RUNNABLE_MS,
  }),
  say: (s, message) => `${message} ${s.lastWords()}`.trim(),
  alert: ({ memory }) => memory.problem?.reason !== "ProgramMissing",
});

export const exited = rule("Exited", {
  when: ({ sighting }) => sighting.kind !== "running" && describeEnd(sighting),
  remember: (s, message) =>
    s.memory.counted ? {} : countFailure(s, { reason: "Exited", message }, wasSteady(s)),
  say: ({ memory }, message) => (memory.counted ? "" : message),
  alert: (s) => !s.memory.counted && !wasSteady(s) && s.memory.failures === CRASH_LOOP - 1,
});

/** The quick way back: the same command in the same pane. A worker that keeps failing is prepared anew. */
export const rerun = rule("Rerun", {
  when: (s) =>
    s.sighting.kind === "exited" &&
    s.memory.failures === 1 &&
    s.seat === undefined &&
    !isRemote(s) &&
    !changeOf(s) &&
    targetOf(s) &&
    isRetryDue(s),
  remember: () => ({ nudged: undefined }),
  effect: (s) => ({ type: "rerun", graceMs: graceOf(s) }),
});

export const clearPane = rule("ClearPane", {
  when: (s) => s.sighting.kind === "exited" && (changeOf(s) || (targetOf(s) && isRetryDue(s))),
  effect: stopEffect,
});

export const paneChanged = rule("PaneChanged", {
  when: (s) =>
    s.sighting.kind !== "exited" && (s.sighting.kind !== "absent" || !targetOf(s) || isRetryDue(s)),
});

export function isRetryDue(s: WorkerSituation): boolean {
  const { nudged, failedTarget, retryAt = 0 } = s.memory;
  return nudged === true || failedTarget !== targetOf(s) || s.time.reached(retryAt);
}

export function countFailure(
  s: WorkerSituation,
  problem: WorkerMemory["problem"],
  steady: boolean,
): Partial<WorkerMemory> {
  const failures = steady ? 1 : (s.memory.failures ?? 0) + 1;
  return {
    problem,
    failures,
    counted: true,
    retryAt: retryAfter(failures, s.time),
    ...failedWith(s),
  };
}

export function failedWith(s: WorkerSituation): Partial<WorkerMemory> {
  return { failedTarget: targetOf(s), failedRevision: s.replica?.worker.revision };
}

function wasSteady({ memory, time }: WorkerSituation): boolean {
  return time.now - (memory.startedAt ?? 0) >= STEADY_MS;
}

function describeEnd(sighting: WorkerSituation["sighting"]): string {
  if (sighting.kind === "silent") return `Its host, ${sighting.host}, has gone silent.`;
  if (sighting.kind !== "exited") return "Its tmux session is gone.";
  // srun also exits with 0 when the node fails under its step.
  if (sighting.code === 0 && sighting.mark.jobId) return `Its step in job ${sighting.mark.jobId} ended.`;
  return sighting.code > 128
    ? `It was killed by signal ${sighting.code - 128}.`
    : `It exited with code ${sighting.code}.`;
}
