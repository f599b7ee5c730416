import type { Ending, Job } from "./types.ts";

export interface StateEvidence {
  state: string;
  reason: string;
  preempted: boolean;
  /** From its start to its end is all the time that it asked for. */
  ranOut: boolean;
  restarted: boolean;
}

const END_STATES: Record<string, Ending> = {
  COMPLETED: "completed",
  CANCELLED: "cancelled",
  TIMEOUT: "timeLimit",
  PREEMPTED: "preempted",
  NODE_FAIL: "nodeFailure",
  BOOT_FAIL: "nodeFailure",
  FAILED: "failed",
  OUT_OF_MEMORY: "failed",
  // Not `timeLimit`: the next job would miss the same deadline.
  DEADLINE: "failed",
  // Another cluster of the federation took it.
  REVOKED: "failed",
};

/** Printed in place of the end state until the nodes have been cleaned up. */
const CLEANING_UP = new Set(["COMPLETING", "STAGE_OUT"]);

/** The last two are printed for a moment in place of RUNNING, and steps run on. */
const RUNNING = new Set(["RUNNING", "SIGNALING", "RESIZING"]);

const END_REASONS: [RegExp, Ending][] = [
  [/^TimeLimit/, "timeLimit"],
  [/^NodeDown/, "nodeFailure"],
  [/^Preempted/, "preempted"],
  [
    /^(NonZeroExitCode|RaisedSignal|JobLaunchFailure|OutOfMemory|InactiveLimit|SystemFailure|DeadLine)/,
    "failed",
  ],
];

export function readState(evidence: StateEvidence): Pick<Job, "phase" | "ending"> {
  const { state, preempted } = evidence;
  if (RUNNING.has(state)) return { phase: "running" };
  const ending = CLEANING_UP.has(state) ? inferEnding(evidence) : END_STATES[state];
  if (ending === undefined) return { phase: "pending" };
  // With a grace time, Slurm preempts a job by moving its end forward, and may record either of these.
  const cutShort = preempted && (ending === "timeLimit" || ending === "cancelled" || ending === "unknown");
  return { phase: "ended", ending: cutShort ? "preempted" : ending };
}

/** Undefined for a job that is being requeued: it too says COMPLETING, but its times are those of the run to come. */
function inferEnding({ reason, ranOut, restarted }: StateEvidence): Ending | undefined {
  if (restarted && ranOut && reason !== "TimeLimit") return undefined;
  return END_REASONS.find(([pattern]) => pattern.test(reason))?.[1] ?? (ranOut ? "timeLimit" : "unknown");
}
