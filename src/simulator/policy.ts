import { allowsTime } from "../lanes/fit.ts";
import type { ClusterNode, Wait } from "../slurm/types.ts";
import { HOUR } from "../system/clock.ts";
import { type SimulatedJob, waitFor } from "./job.ts";
import type { NodePool, Shape } from "./node-pool.ts";

/** Left empty, the whole cluster. */
export interface QueueScope {
  partition?: string;
  gpuType?: string;
}

/** Nodes that look full and start nothing, as if other users had them all. */
export interface Closure extends QueueScope {
  reason?: string;
  outlook?: Wait["outlook"];
  /** What Slurm forecasts meanwhile. */
  expectedWaitMs?: number;
}

export interface Limits {
  maxJobs?: number;
  maxSubmitJobs?: number;
}

export type Verdict = { wait: Wait; startsAt?: number } | { rows: ClusterNode[]; timeMs: number };

const DEFAULT_EXPECTED_WAIT_MS = HOUR;

/** Decides whether a request starts now, and where, or why it waits. */
export class Policy {
  closures: Closure[] = [];
  limits: Limits = {};
  maintenance: { from: number; until: number } | undefined;

  constructor(private readonly pool: NodePool) {}

  judge(shape: Shape, started: readonly SimulatedJob[], now: number): Verdict {
    const { size } = shape;
    const candidates = this.pool.candidates(shape).filter((row) => allowsTime(row, size));
    if (candidates.length === 0) return { wait: waitFor("PartitionTimeLimit", "never") };

    const open = candidates.filter((row) => !this.closureOf(row));
    const rows = this.pool.withRoom(open, shape).slice(0, size.nodes);
    if (rows.length < size.nodes) return this.#whyNoRoom(candidates, shape, started, now);

    let timeMs = Math.min(size.timeMs, ...rows.map((row) => row.maxTimeMs ?? Infinity));
    if (this.maintenance && now < this.maintenance.until) {
      timeMs = Math.min(timeMs, this.maintenance.from - now);
      if (timeMs < (size.minTimeMs ?? size.timeMs)) {
        const message = "the nodes are reserved for maintenance; set minTime to accept a shorter job";
        return {
          wait: { reason: "ReqNodeNotAvail", outlook: "admin", message },
          startsAt: this.maintenance.until,
        };
      }
    }
    return { rows, timeMs };
  }

  closureOf(row: ClusterNode): Closure | undefined {
    return this.closures.findLast(
      ({ partition = row.partition, gpuType }) =>
        partition === row.partition && (gpuType === undefined || gpuType in row.gpus),
    );
  }

  #whyNoRoom(rows: ClusterNode[], { size }: Shape, started: readonly SimulatedJob[], now: number): Verdict {
    const closure = rows.map((row) => this.closureOf(row)).find(Boolean);
    if (closure) {
      const wait = waitFor(closure.reason ?? "Resources", closure.outlook);
      const waitMs = closure.expectedWaitMs ?? DEFAULT_EXPECTED_WAIT_MS;
      return { wait, startsAt: wait.outlook === "clears" ? now + waitMs : undefined };
    }
    if (rows.filter((row) => row.usable).length < size.nodes)
      return { wait: waitFor("ReqNodeNotAvail", "admin") };
    const ends = started
      .filter((job) => rows.some((row) => job.nodes.includes(row.name)))
      .flatMap((job) => job.endsAt ?? []);
    return { wait: waitFor("Resources"), startsAt: ends.length > 0 ? Math.min(...ends) : undefined };
  }
}
