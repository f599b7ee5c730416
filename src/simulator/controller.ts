import type { ClusterNode, Ending, JobRequest, Submission } from "../slurm/types.ts";
import { SECOND } from "../system/clock.ts";
import { type ClusterAct, type SimulatedJob, type SimulatedStep, waitFor } from "./job.ts";
import { NodePool } from "./node-pool.ts";
import { Policy, type Verdict } from "./policy.ts";
import type { Timeline } from "./timeline.ts";

/** Slurm's default MinJobAge. */
const FORGET_AFTER_MS = 300 * SECOND;

/** How long a job shows RUNNING when its salloc is not there to hear of the grant. */
const UNHEARD_GRANT_MS = 6 * SECOND;

/** sbatch waits for a scheduling pass, where salloc is granted at once. */
const BATCH_DELAY_MS = 700;

const END_STATES: Record<Ending, string> = {
  timeLimit: "TIMEOUT",
  cancelled: "CANCELLED",
  preempted: "PREEMPTED",
  nodeFailure: "NODE_FAIL",
  failed: "FAILED",
  completed: "COMPLETED",
  unknown: "COMPLETING",
};

export interface Refusal {
  outcome: Exclude<Submission["outcome"], "accepted">;
  message?: string;
  /** Left out, every lane. */
  lane?: string;
}

export interface Faults {
  outage: boolean;
  emptyReplies: number;
  rewritesComments: boolean;
  losesWakeUps: boolean;
  accounting: "off" | "on" | "late";
  refusals: Refusal[];
  /** For each of the next submits, when its job arrives. */
  unclearSubmits: (number | "never")[];
}

export type Origin = Pick<SimulatedJob, "fleet" | "host" | "otherUser">;

/** The simulated slurmctld: the queue, and each job's life. */
export class Controller {
  readonly pool: NodePool;
  readonly policy: Policy;
  /** Every job there has ever been. */
  readonly jobs = new Map<string, SimulatedJob>();
  /** Those that squeue still knows. */
  readonly listed = new Set<SimulatedJob>();
  readonly acts: ClusterAct[] = [];
  readonly calls = { jobs: 0, usage: 0, nodes: 0, estimate: 0 };
  /** Told of each grant, and of each job that leaves the queue or its nodes. */
  readonly listeners = new Set<(job: SimulatedJob, was: SimulatedJob["phase"]) => void>();
  readonly faults: Faults = {
    outage: false,
    emptyReplies: 0,
    rewritesComments: false,
    losesWakeUps: false,
    accounting: "on",
    refusals: [],
    unclearSubmits: [],
  };
  readonly #releases = new Map<SimulatedJob, () => void>();

  constructor(
    readonly timeline: Timeline,
    nodes: readonly ClusterNode[],
  ) {
    this.pool = new NodePool(nodes);
    this.policy = new Policy(this.pool);
  }

  get started(): SimulatedJob[] {
    return [...this.#releases.keys()];
  }

  get atSubmitLimit(): boolean {
    const live = [...this.listed].filter((job) => job.phase !== "ended" && !job.otherUser);
    return live.length >= (this.policy.limits.maxSubmitJobs ?? Infinity);
  }

  enqueue(request: JobRequest, origin: Origin): SimulatedJob {
    const now = this.timeline.now();
    const batch = request.holder === "sbatch";
    const job: SimulatedJob = {
      ...origin,
      id: String(this.jobs.size + 1),
      name: request.jobName,
      phase: "pending",
      state: "PENDING",
      wait: waitFor("None"),
      request,
      mark: origin.fleet === undefined || this.faults.rewritesComments ? undefined : request.mark,
      holder: batch ? "granted" : "waiting",
      submittedAt: now,
      eligibleAt: now,
      partition: request.lane.partition ?? this.pool.candidates(request)[0]?.partition ?? "",
      nodes: [],
      steps: [],
      stepCount: 0,
    };
    this.jobs.set(job.id, job);
    this.listed.add(job);
    if (batch) this.#defer(job);
    else this.schedule();
    return job;
  }

  /** Oldest first. A job that cannot start holds up no other, as with backfill. */
  schedule(): void {
    const now = this.timeline.now();
    for (const job of this.listed) {
      if (job.state !== "PENDING" || job.eligibleAt > now) continue;
      const verdict = this.#judge(job, now);
      if ("wait" in verdict) {
        job.wait = verdict.wait;
        job.startsAt = verdict.startsAt;
      } else {
        this.#start(job, verdict.rows, verdict.timeMs);
      }
    }
  }

  end(job: SimulatedJob, ending: Ending, cancelledBy?: string): void {
    if (job.phase === "ended") return;
    const was = job.phase;
    job.phase = "ended";
    job.state = END_STATES[ending];
    job.ending = ending;
    job.cancelledBy = cancelledBy;
    job.endedAt = this.timeline.now();
    job.wait = job.startsAt = undefined;
    this.timeline.after(FORGET_AFTER_MS, () => this.listed.delete(job));
    this.#vacate(job, was);
  }

  requeue(job: SimulatedJob): void {
    if (job.phase === "ended") return;
    const was = job.phase;
    job.phase = "pending";
    job.state = "PENDING";
    job.wait = waitFor("BeginTime");
    job.nodes = [];
    job.startedAt = job.endsAt = undefined;
    this.#defer(job);
    this.#vacate(job, was);
  }

  endStep(job: SimulatedJob, step: SimulatedStep, signal: "TERM" | "KILL"): void {
    if (!job.steps.includes(step) || (signal === "TERM" && step.ignoresTerm?.())) return;
    job.steps = job.steps.filter((other) => other !== step);
    step.onEnd?.(signal);
  }

  #judge(job: SimulatedJob, now: number): Verdict {
    const { started } = this;
    const ours = started.filter((other) => !other.otherUser);
    return !job.otherUser && ours.length >= (this.policy.limits.maxJobs ?? Infinity)
      ? { wait: waitFor("QOSMaxJobsPerUserLimit") }
      : this.policy.judge(job.request, started, now);
  }

  #defer(job: SimulatedJob): void {
    job.eligibleAt = this.timeline.now() + BATCH_DELAY_MS;
    this.timeline.after(BATCH_DELAY_MS, () => this.schedule());
  }

  #start(job: SimulatedJob, rows: ClusterNode[], timeMs: number): void {
    job.phase = "running";
    job.state = "RUNNING";
    job.wait = job.startsAt = undefined;
    job.partition = rows[0]?.partition ?? job.partition;
    job.nodes = rows.map((row) => row.name);
    job.startedAt = this.timeline.now();
    job.endsAt = job.startedAt + timeMs;
    if (job.holder === "waiting") job.holder = "granted";
    const giveBack = this.pool.take(job.nodes, job.request);
    const cancelEnd =
      job.holder === "dead"
        ? this.timeline.after(UNHEARD_GRANT_MS, () => this.end(job, "failed"))
        : this.timeline.after(timeMs, () => this.end(job, "timeLimit"));
    this.#releases.set(job, () => {
      giveBack();
      cancelEnd();
    });
    for (const listener of this.listeners) listener(job, "pending");
  }

  #vacate(job: SimulatedJob, was: SimulatedJob["phase"]): void {
    this.#releases.get(job)?.();
    this.#releases.delete(job);
    for (const step of job.steps) this.endStep(job, step, "KILL");
    for (const listener of this.listeners) listener(job, was);
    this.schedule();
  }
}
