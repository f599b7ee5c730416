import type { Canceller, Ending, JobMark, Usage } from "../../src/slurm/types.ts";
import type { Asked } from "../wish.ts";

/** What an allocation's machines cannot observe, and so remember. It is stored as it is, and may be lost. */
export interface AllocationMemory extends Asked {
  /** The job that the allocation's state speaks of. */
  jobId?: string;
  /** That job has been seen to be usable. */
  confirmed?: string;
  generation?: number;
  /** When the wait for a job began. */
  wantedSince?: number;
  failures?: number;
  retryAt?: number;
  /** Why there is no job yet, while waiting to try again. */
  setback?: Problem;
  stall?: Stall;
  ended?: Ended;
  /** Cancels in a row, by no one known, of a job that sat unused. */
  idleCancels?: number;

  demand?: Demand;
  usedAt?: number;
  /** The revision under which it was found unused for `parkAfterUnused`. */
  parked?: string;
  inspections?: Record<string, Inspection>;

  order?: Order;
  /** How the last order failed. */
  refusal?: Refusal;
  /** The job that the last order made, for sites that rewrite comments. */
  placed?: { jobId: string; mark: JobMark };
  /** Until when each lane is passed over. */
  passedOver?: Record<string, number>;
  nodeFailures?: Record<string, { count: number; until: number }>;

  renewal?: Renewal;
  /** Every job of ours is to go. */
  releasing?: boolean;
  /** These jobs are to go. */
  dropped?: string[];
  drains?: Record<string, { since: number; quietSince: number }>;
}

export interface Problem {
  reason: string;
  message: string;
}

export interface Stall extends Problem {
  revision?: string;
  /** The job that is in the queue but cannot start. */
  jobId?: string;
  /** Left out, only a person ends the stall. */
  retryAt?: number;
}

export interface Ended {
  jobId: string;
  ending: Ending;
  at: number;
  ranMs: number;
  unusedMs: number;
  nodes: string[];
  canceller?: Canceller;
  askedAt?: number;
}

/** Someone waits for a job. They say so again for as long as they wait. */
export interface Demand {
  since: number;
  until: number;
  needsMs: number;
}

export interface Inspection extends Usage {
  at: number;
}

/** A job that is to be requested. */
export interface Order {
  purpose: "first" | "renew" | "switch";
  /** Lanes that may be used, best first, once they are ranked. */
  lanes?: string[];
  /** A lane reported a limit that may clear. */
  limit?: string;
  /** Recorded before the submit, so that a crash cannot forget it. */
  intent?: { mark: JobMark; at: number; known: string[]; jobId?: string };
}

export interface Refusal {
  outcome: "unclear" | "unreachable" | "limit" | "refused";
  message: string;
}

/** About the second job that is sought beside the job `of`. */
export interface Renewal {
  of: string;
  /** How long the queue is expected to take. */
  waitMs?: number;
  attempts?: number;
  retryAt?: number;
  /** When the lanes were last compared. */
  comparedAt?: number;
  successorId?: string;
  problem?: Problem;
  /** No further attempt is made for this job. */
  abandoned?: boolean;
}
