import { SECOND } from "../../src/system/clock.ts";

/** Slurm's times are whole seconds. */
const ROUNDING_MS = 2 * SECOND;

/**
 * Whether a job has the time that a caller needs. It is counted from when they asked, or from the job's start
 * if that came later, so that asking for a whole job's time can be met.
 */
export function serves(
  job: { startsAt?: number; endsAt?: number },
  demand: { since: number; needsMs: number },
): boolean {
  if (job.endsAt === undefined || demand.needsMs === 0) return true;
  const fresh = job.startsAt !== undefined && job.startsAt >= demand.since - ROUNDING_MS;
  return job.endsAt - (fresh ? (job.startsAt ?? 0) : demand.since) >= demand.needsMs;
}
