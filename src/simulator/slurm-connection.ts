import { SlurmError } from "../slurm/error.ts";
import type {
  Canceller,
  ClusterNode,
  Estimate,
  Job,
  JobRequest,
  Slurm,
  Submission,
  Usage,
} from "../slurm/types.ts";
import type { Lane, Size } from "../spec/types.ts";
import { SECOND } from "../system/clock.ts";
import type { Controller, Refusal } from "./controller.ts";
import { type Client, type ClusterAct, type SimulatedJob, viewOf } from "./job.ts";
import { copyNode, type Shape } from "./node-pool.ts";
import { Waits } from "./waits.ts";

/** How long after a grant or an end the waiting salloc or the sleeping step tells of it. */
const WAKE_DELAY_MS = 20;

/** How far `late` accounting is behind. */
const ACCOUNTING_LAG_MS = 5 * SECOND;

const UNREACHABLE = "Unable to contact slurm controller (connect failure)";
const TIMED_OUT = "Socket timed out on send/recv operation";

/** One fleet's view of a simulated cluster, from one login node. */
export class SlurmConnection implements Slurm {
  readonly #waits: Waits;
  #watched = new Set<string>();
  #wake: (() => void) | undefined;
  #waking = false;

  constructor(
    private readonly controller: Controller,
    private readonly client: Client,
  ) {
    this.#waits = new Waits(controller.timeline.clock);
    controller.timeline.hold();
    controller.listeners.add(this.#onChange);
  }

  async jobs(): Promise<Job[]> {
    const { calls, faults, listed } = this.controller;
    calls.jobs++;
    this.#reach();
    if (faults.emptyReplies > 0) {
      faults.emptyReplies--;
      return [];
    }
    return [...listed].filter((job) => !job.otherUser).map((job) => viewOf(job, this.client));
  }

  async submit(request: JobRequest): Promise<Submission> {
    const { timeline, faults } = this.controller;
    timeline.catchUp();
    const act = this.#record("submit", request.jobName);
    act.request = request;
    const refusal = this.#refusal(request);
    if (refusal) {
      act.outcome = refusal.outcome;
      return {
        outcome: refusal.outcome,
        message: refusal.message ?? "The site's policy turned the job away",
      };
    }

    const arrive = () => {
      act.jobId = this.controller.enqueue(request, { ...this.client, otherUser: false }).id;
      return act.jobId;
    };
    const delay = faults.unclearSubmits.shift();
    act.outcome = delay === undefined ? "accepted" : "unclear";
    if (delay === undefined) return { outcome: "accepted", jobId: arrive() };
    if (delay !== "never") timeline.after(delay, arrive);
    return { outcome: "unclear", message: TIMED_OUT };
  }

  async cancel(jobId: string): Promise<void> {
    this.#reach();
    const job = this.controller.jobs.get(jobId);
    if (!job) return;
    this.#record("cancel", job.name, job);
    this.controller.end(job, "cancelled", "us");
  }

  async rename(jobId: string, name: string): Promise<void> {
    this.#reach();
    const job = this.controller.jobs.get(jobId);
    if (!job || job.phase === "ended") throw new SlurmError(`Job ${jobId} has already finished`, "garbled");
    this.#record("rename", name, job);
    job.name = name;
  }

  async canceller(jobId: string): Promise<Canceller> {
    const { timeline, faults, jobs } = this.controller;
    timeline.catchUp();
    if (faults.accounting === "off") return { by: "unknown" };
    const { endedAt = Infinity, cancelledBy } = jobs.get(jobId) ?? {};
    const lag = faults.accounting === "late" ? ACCOUNTING_LAG_MS : 0;
    if (timeline.now() < endedAt + lag) return { by: "notYet" };
    if (cancelledBy === undefined) return { by: "unknown" };
    return cancelledBy === "us" ? { by: "us" } : { by: "other", user: cancelledBy };
  }

  async usage(jobId: string, previous?: Usage): Promise<Usage> {
    this.controller.calls.usage++;
    this.#reach();
    const job = this.controller.jobs.get(jobId);
    const before = previous?.cursor ?? 0;
    // Only a running job takes a probe step. Of any other, the listing is all there is to go by.
    const cursor = job?.phase === "running" ? job.stepCount : before;
    const steps = job?.steps.map((step) => step.name) ?? [];
    return { cursor, used: cursor > before || steps.length > 0 || Boolean(previous?.steps.length), steps };
  }

  async endSteps(name: string, graceMs: number): Promise<void> {
    this.#reach();
    const found = this.controller.started.flatMap((job) =>
      job.steps.filter((step) => step.name === name).map((step) => ({ job, step })),
    );
    for (const { job, step } of found) this.controller.endStep(job, step, "TERM");
    if (!found.some(({ job, step }) => job.steps.includes(step))) return;
    if (!(await this.#waits.sleep(graceMs))) throw new SlurmError("The connection was closed", "unreachable");
    this.#reach();
    for (const { job, step } of found) this.controller.endStep(job, step, "KILL");
  }

  async nodes(): Promise<ClusterNode[]> {
    const { calls, pool, policy } = this.controller;
    calls.nodes++;
    this.#reach();
    const rows = pool.rows.map(copyNode);
    for (const row of rows.filter((each) => policy.closureOf(each))) {
      for (const capacity of [row.cpus, ...Object.values(row.gpus)]) capacity.free = 0;
    }
    return rows;
  }

  async estimate(size: Size, lane: Lane): Promise<Estimate> {
    const { calls, timeline, policy } = this.controller;
    calls.estimate++;
    timeline.catchUp();
    const shape = { size, lane, avoid: [] };
    const refusal = this.#refusal(shape);
    if (refusal) {
      return {
        outcome: refusal.outcome === "refused" ? "refused" : "none",
        message: refusal.message ?? "Refused",
      };
    }
    const now = timeline.now();
    const verdict = policy.judge(shape, this.controller.started, now);
    // `sbatch --test-only` overlooks the partition's time limit.
    if (!("wait" in verdict) || verdict.wait.reason === "PartitionTimeLimit")
      return { outcome: "starts", at: now };
    if (verdict.startsAt === undefined) return { outcome: "none", message: verdict.wait.message };
    return { outcome: "starts", at: verdict.startsAt };
  }

  watch(runningIds: readonly string[], wake: () => void): void {
    if (this.#waits.closed) return;
    this.controller.timeline.catchUp();
    const added = runningIds.filter((id) => !this.#watched.has(id));
    this.#watched = new Set(runningIds);
    this.#wake = wake;
    if (added.some((id) => this.controller.jobs.get(id)?.phase !== "running")) this.#wakeSoon();
  }

  async close(): Promise<void> {
    if (this.#waits.closed) return;
    this.#waits.close();
    this.#wake = undefined;
    this.controller.listeners.delete(this.#onChange);
    this.controller.timeline.release();
  }

  readonly #onChange = (job: SimulatedJob, was: Job["phase"]): void => {
    const { fleet, host } = this.client;
    const awaited = was === "pending" && job.fleet === fleet && job.host === host && job.holder !== "dead";
    if (awaited || this.#watched.has(job.id)) this.#wakeSoon();
  };

  #wakeSoon(): void {
    if (this.#waking || this.controller.faults.losesWakeUps) return;
    this.#waking = true;
    this.controller.timeline.after(WAKE_DELAY_MS, () =>
      // Not from within the replay, whose time is not the caller's.
      queueMicrotask(() => {
        this.#waking = false;
        this.#wake?.();
      }),
    );
  }

  #reach(): void {
    this.controller.timeline.catchUp();
    if (this.controller.faults.outage) throw new SlurmError(UNREACHABLE, "unreachable");
  }

  #refusal(shape: Shape): Refusal | undefined {
    const { faults, pool } = this.controller;
    if (faults.outage) return { outcome: "unreachable", message: UNREACHABLE };
    const staged = faults.refusals.findLast(({ lane = shape.lane.name }) => lane === shape.lane.name);
    if (staged) return staged;
    const message = pool.refusal(shape);
    if (message !== undefined) return { outcome: "refused", message };
    return this.controller.atSubmitLimit
      ? { outcome: "limit", message: "QOSMaxSubmitJobPerUserLimit" }
      : undefined;
  }

  #record(kind: ClusterAct["kind"], name: string, job?: SimulatedJob): ClusterAct {
    const steps = job?.steps.map((step) => step.name) ?? [];
    const at = this.controller.timeline.now();
    const act = { kind, at, ...this.client, name, jobId: job?.id, phase: job?.phase, steps };
    this.controller.acts.push(act);
    return act;
  }
}
