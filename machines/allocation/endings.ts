import type { Ending, Job } from "../../src/slurm/types.ts";
import { MINUTE, SECOND } from "../../src/system/clock.ts";
import { nextLook, retryAfter, STEADY_MS } from "../backoff.ts";
import { answerOf } from "../effects.ts";
import { blameNodes } from "./lanes.ts";
import type { AllocationMemory, Ended } from "./memory.ts";
import { type AllocationSituation, rule } from "./situation.ts";
import { stallRule } from "./stalls.ts";

/** How long accounting gets to say who cancelled a job, before the job is replaced without knowing. */
const BLAME_PATIENCE_MS = 10 * SECOND;

/** Idle-GPU reapers wait longer than this. */
const REAPED_AFTER_MS = 15 * MINUTE;

/** Jobs in a row that may fail as soon as they start, before the allocation stalls. */
const MOST_FAILURES = 5;
const RETRY_FAILED_MS = 30 * MINUTE;

const WORDS: Record<Ending, { reason: string; verb: string }> = {
  timeLimit: { reason: "TimeLimit", verb: "reached its time limit" },
  cancelled: { reason: "Cancelled", verb: "was cancelled" },
  preempted: { reason: "Preempted", verb: "was preempted" },
  nodeFailure: { reason: "NodeFailure", verb: "lost its node" },
  failed: { reason: "Failed", verb: "failed" },
  completed: { reason: "Completed", verb: "was ended by its holder" },
  unknown: { reason: "Ended", verb: "ended" },
};

export function describeEnd({ jobId, ending }: Pick<Ended, "jobId" | "ending">) {
  return { reason: WORDS[ending].reason, message: `Job ${jobId} ${WORDS[ending].verb}.` };
}

/** While a job is COMPLETING, every ending but a cancel leaves a trace, and ours never complete by themselves. */
export function endingOf(job: Job | undefined): Ending {
  return job?.owner === "us" && job.ending === "unknown" ? "cancelled" : (job?.ending ?? "unknown");
}

export const jobEnded = rule("JobEnded", {
  when: (s) => endOfTrackedJob(s),
  remember: (_, ended) => ({ ended, jobId: undefined, confirmed: undefined }),
  say: (_, ended) => describeEnd(ended).message,
});

export const askWhoCancelled = rule("AskWhoCancelled", {
  when: ({ memory: { ended }, time }) =>
    ended &&
    !isExplained(ended) &&
    time.reached(ended.askedAt === undefined ? 0 : nextLook(ended.at, ended.askedAt, 100, 2 * SECOND)) &&
    ended,
  effect: (_, { jobId }) => ({ type: "blame", jobId }),
});

export const cancellerNamed = rule("CancellerNamed", {
  when: (s) => answerOf(s, "blamed"),
  remember({ memory: { ended }, time }, { canceller }) {
    const gaveUp = canceller.by === "notYet" && time.now >= (ended?.at ?? 0) + BLAME_PATIENCE_MS;
    return {
      ended: ended && { ...ended, askedAt: time.now, canceller: gaveUp ? { by: "unknown" } : canceller },
    };
  },
});

export const cancelledByOther = stallRule("CancelledByOther", ({ memory: { ended } }) =>
  ended?.canceller?.by === "other"
    ? {
        message: `Job ${ended.jobId} was cancelled by ${ended.canceller.user}, so it is not replaced. Ask why.`,
      }
    : undefined,
);

export const reaped = stallRule("CancelledWhileIdle", ({ memory: { ended, idleCancels } }) =>
  ended && idleCancels && looksReaped(ended)
    ? {
        message:
          `Job ${ended.jobId} is the second in a row to be cancelled while it sat unused, ` +
          "which is how sites reap idle GPUs. Consider `mode: on-demand`.",
      }
    : undefined,
);

export const keepsFailing = stallRule("KeepsFailing", ({ memory: { ended, failures }, time }) =>
  ended?.ending === "failed" && failuresAfter(ended, failures) >= MOST_FAILURES
    ? {
        message: `Job after job fails as soon as it starts. See \`scontrol show job ${ended.jobId}\`.`,
        retryAt: time.now + RETRY_FAILED_MS,
      }
    : undefined,
);

export const replace = rule("Replace", {
  when: ({ memory: { ended } }) => ended && isExplained(ended) && ended,
  remember(s, ended): Partial<AllocationMemory> {
    const failures = failuresAfter(ended, s.memory.failures);
    const nodeAtFault = ended.ending === "nodeFailure" || ended.ending === "failed";
    return {
      failures,
      retryAt: retryAfter(failures, s.time),
      setback: describeEnd(ended),
      idleCancels: looksReaped(ended) ? 1 : undefined,
      ...(nodeAtFault && blameNodes(s, ended.nodes)),
    };
  },
});

/** A job that is no longer listed has ended too: the observer has confirmed its absence. */
function endOfTrackedJob(s: AllocationSituation): Ended | undefined {
  const { memory, jobs, time } = s;
  if (memory.jobId === undefined) return undefined;
  const job = jobs.find(({ id }) => id === memory.jobId);
  if (job !== undefined && job.phase !== "ended") return undefined;
  const start = memory.confirmed === memory.jobId ? job?.startsAt : time.now;
  const end = Math.min(job?.endsAt ?? time.now, time.now);
  return {
    jobId: memory.jobId,
    ending: endingOf(job),
    at: time.now,
    ranMs: end - (start ?? 0),
    unusedMs:
      start === undefined || s.tenants
        ? 0
        : end - Math.max(start, memory.usedAt ?? 0, s.lastExec(memory.jobId)),
    nodes: job?.nodes ?? [],
  };
}

function isExplained({ ending, canceller }: Ended): boolean {
  if (ending !== "cancelled" && ending !== "unknown") return true;
  return canceller !== undefined && canceller.by !== "notYet";
}

function looksReaped({ canceller, unusedMs }: Ended): boolean {
  return canceller?.by === "unknown" && unusedMs > REAPED_AFTER_MS;
}

function failuresAfter({ ending, ranMs }: Ended, failures = 0): number {
  if (ending === "timeLimit") return 0;
  return ranMs >= STEADY_MS ? 1 : failures + 1;
}
