import type { Canceller, Job } from "../../../src/slurm/types.ts";
import { MINUTE } from "../../../src/system/clock.ts";
import { allocationOf, type SafetyRule } from "./rule.ts";

/** In a minute with no command, edit or lost state: for one lane or replica, and for the whole fleet's looks. */
const MOST_ATTEMPTS = 15;
const MOST_LOOKS = 300;

/**
 * Bound: a cancel is only known to be another user's if accounting says so, of a job that was listed once it had
 * ended, or was stored.
 */
export const noStorms: SafetyRule = (simulation, violated) => {
  const { clock, cluster, requests, specs, stateLosses } = simulation;
  const attempts = new Map<string, number[]>();
  const known = new Set<string>();
  const unexplained = new Set<string>();
  const lastNewsAt = () =>
    Math.max(requests.at(-1)?.at ?? 0, specs.at(-1)!.changedAt, stateLosses.at(-1) ?? 0);

  function count(what: string, most: number): void {
    const since = Math.max(clock.now() - MINUTE, lastNewsAt());
    const times = attempts.get(what) ?? [];
    while ((times[0] ?? Infinity) < since) times.shift();
    // Several commands in one instant are each obeyed.
    const allowance = requests.filter(({ at }) => at >= since).length;
    if (times.push(clock.now()) > most + allowance) violated(`${times.length} times in a minute: ${what}`);
    attempts.set(what, times);
  }

  return {
    before(call) {
      if (call.type === "jobs") {
        count("squeue", MOST_LOOKS);
        const stored = Object.values(simulation.store.load()?.allocations ?? {});
        for (const { memory } of stored) if (memory.jobId) known.add(memory.jobId);
      }
      if (call.type === "start" || call.type === "rerun") count(`start ${call.replica}`, MOST_ATTEMPTS);
      if (call.type === "cancel") count(`cancel ${call.jobId}`, MOST_ATTEMPTS);
      if (call.type !== "submit") return;
      const { allocation, lane } = call.request.mark;
      count(`submit ${allocation} on ${lane}`, MOST_ATTEMPTS);
      const jobs = cluster.jobs.filter((job) => allocationOf(job) === allocation);
      const last = jobs.at(-1);
      if (!last || (last.cancelledBy ?? "us") === "us" || !known.has(last.id) || unexplained.has(last.id))
        return;
      const wasAlone = jobs.every((job) => job === last || (job.endedAt ?? Infinity) < last.submittedAt);
      if (wasAlone && last.fleet === simulation.spec.fleet.name && lastNewsAt() < last.submittedAt)
        violated(`job ${last.id}, which ${last.cancelledBy} cancelled, was replaced`);
    },

    answered(call, _, reply) {
      if (call.type === "jobs")
        for (const { id, phase } of (reply ?? []) as Job[]) if (phase === "ended") known.add(id);
      if (call.type === "canceller" && (reply as Canceller | undefined)?.by !== "other")
        unexplained.add(call.jobId);
    },
  };
};
