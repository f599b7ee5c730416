import type { ClusterNode, Ending, JobRequest, Slurm } from "../slurm/types.ts";
import type { Lane, Size } from "../spec/types.ts";
import { type Clock, DAY } from "../system/clock.ts";
import { Controller, type Faults, type Refusal } from "./controller.ts";
import { defaultNodes } from "./default-nodes.ts";
import { type ClusterAct, type SimulatedJob, type SimulatedStep, waitFor } from "./job.ts";
import type { Closure, Limits, QueueScope } from "./policy.ts";
import { SlurmConnection } from "./slurm-connection.ts";
import { Timeline } from "./timeline.ts";

const DEFAULT_HOST = "login1";

export interface OutsideJob {
  name: string;
  /** Left out, no fleet made it: it is a stranger. */
  fleet?: string;
  /** It takes up room and is never listed. */
  otherUser?: boolean;
  size?: Partial<Size>;
  lane?: Partial<Lane>;
}

/** A Slurm cluster in memory: `connect` for the loop, controls for what befalls it, and a ledger of the truth. */
export class SimulatedCluster {
  readonly timeline: Timeline;
  readonly #controller: Controller;

  constructor(clock: Clock, nodes: readonly ClusterNode[] = defaultNodes()) {
    this.timeline = new Timeline(clock);
    this.#controller = new Controller(this.timeline, nodes);
  }

  connect(fleet: string, host = DEFAULT_HOST): Slurm {
    return new SlurmConnection(this.#current, { fleet, host });
  }

  // The ledger

  /** Every job there has ever been, oldest first. */
  get jobs(): Readonly<SimulatedJob>[] {
    return [...this.#current.jobs.values()];
  }

  get liveJobs(): Readonly<SimulatedJob>[] {
    return [...this.#current.listed].filter((job) => job.phase !== "ended");
  }

  /** Every submit, and each cancel and rename that reached a job. */
  get acts(): readonly ClusterAct[] {
    return this.#current.acts;
  }

  get calls(): Readonly<Controller["calls"]> {
    return this.#controller.calls;
  }

  job(id: string): Readonly<SimulatedJob> {
    return this.#job(id);
  }

  // Jobs

  /** Returns its id. */
  addJob({ name, fleet, otherUser = false, size, lane }: OutsideJob): string {
    const request: JobRequest = {
      jobName: name,
      mark: { allocation: name, generation: 1, revision: "outside", lane: "default" },
      holder: "salloc",
      size: { gpus: 0, nodes: 1, timeMs: DAY, ...size },
      lane: { name: "default", paid: false, extraArgs: [], ...lane },
      avoid: [],
    };
    const refusal = this.#current.pool.refusal(request);
    if (refusal !== undefined) throw new Error(`The simulated cluster cannot run ${name}: ${refusal}`);
    return this.#current.enqueue(request, { fleet, otherUser, host: DEFAULT_HOST }).id;
  }

  /** A second job with the same name, owner and mark. Returns its id. */
  addTwin(id: string): string {
    const { request, name, fleet, host, otherUser } = this.#job(id);
    return this.#current.enqueue({ ...request, jobName: name }, { fleet, host, otherUser }).id;
  }

  /** `by` is who cancelled it: `us` (this user, by hand) or another user's name. */
  endJob(id: string, ending: Ending, by = "us"): void {
    this.#current.end(this.#job(id), ending, ending === "cancelled" ? by : undefined);
  }

  /** Back into the queue under the same id. */
  requeue(id: string): void {
    this.#current.requeue(this.#job(id));
  }

  suspend(id: string): void {
    const job = this.#job(id);
    if (job.state !== "RUNNING") return;
    job.phase = "pending";
    job.state = "SUSPENDED";
    job.wait = waitFor("Suspended");
  }

  resume(id: string): void {
    const job = this.#job(id);
    if (job.state !== "SUSPENDED") return;
    job.phase = "running";
    job.state = "RUNNING";
    job.wait = undefined;
  }

  /** SIGKILL for a pending job's salloc. */
  killHolder(id: string): void {
    const job = this.#job(id);
    if (job.holder === "waiting") job.holder = "dead";
  }

  /** Returns a function that ends it. In a job that is not running, nothing starts. */
  startStep(id: string, name = "bash", hooks?: Omit<SimulatedStep, "name" | "startedAt">): () => void {
    const job = this.#job(id);
    const step = { name, startedAt: this.timeline.now(), ...hooks };
    if (job.phase === "running") {
      job.steps.push(step);
      job.stepCount++;
    }
    return () => this.#current.endStep(job, step, "KILL");
  }

  /** A step that ends by itself; by default so soon that no listing shows it. */
  runStep(id: string, name?: string, durationMs = 0): void {
    const end = this.startStep(id, name);
    if (durationMs === 0) end();
    else this.timeline.after(durationMs, end);
  }

  // The queue

  closeQueue(closure: Closure = {}): void {
    this.#current.policy.closures.push(closure);
    this.#current.schedule();
  }

  /** Undoes the closures of just that scope, or without one, all. */
  openQueue(scope?: QueueScope): void {
    const { policy } = this.#current;
    policy.closures = policy.closures.filter(
      ({ partition, gpuType }) => scope && (partition !== scope.partition || gpuType !== scope.gpuType),
    );
    this.#current.schedule();
  }

  /** Drains a node, or brings it back. Its jobs run on. */
  setUsable(node: string, usable: boolean): void {
    for (const row of this.#current.pool.rows) if (row.name === node) row.usable = usable;
    this.#current.schedule();
  }

  setLimits(limits: Limits): void {
    this.#current.policy.limits = limits;
    this.#current.schedule();
  }

  /** No job that starts from now on may run into the window. Times are since the epoch. */
  setMaintenance(window?: { from: number; until: number }): void {
    const controller = this.#current;
    controller.policy.maintenance = window;
    if (window)
      this.timeline.after(Math.max(0, window.until - this.timeline.now()), () => controller.schedule());
    controller.schedule();
  }

  // Faults

  /** Until `acceptSubmits`. No job comes of these, whatever the outcome says. */
  refuseSubmits(refusal: Refusal): void {
    this.#current.faults.refusals.push(refusal);
  }

  acceptSubmits(): void {
    this.#current.faults.refusals = [];
  }

  /** The next submit reports a time-out. */
  unclearSubmit(arrivesAfterMs: number | "never"): void {
    this.#current.faults.unclearSubmits.push(arrivesAfterMs);
  }

  /** Takes back each `unclearSubmit` that no submit has met yet. */
  clarifySubmits(): void {
    this.#current.faults.unclearSubmits = [];
  }

  /** The next `jobs` call succeeds, and lists nothing. */
  emptyReply(): void {
    this.#current.faults.emptyReplies++;
  }

  /** Jobs run on, but no call gets through. */
  setOutage(on: boolean): void {
    this.#current.faults.outage = on;
  }

  setAccounting(accounting: Faults["accounting"]): void {
    this.#current.faults.accounting = accounting;
  }

  /** Jobs submitted meanwhile carry no mark. */
  rewriteComments(on = true): void {
    this.#current.faults.rewritesComments = on;
  }

  loseWakeUps(on = true): void {
    this.#current.faults.losesWakeUps = on;
  }

  get #current(): Controller {
    this.timeline.catchUp();
    return this.#controller;
  }

  #job(id: string): SimulatedJob {
    const job = this.#current.jobs.get(id);
    if (!job) throw new Error(`The simulated cluster has never had a job ${id}`);
    return job;
  }
}
