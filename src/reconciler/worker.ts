import type { Situation } from "../../machines/chart.ts";
import type { Answer, Effect } from "../../machines/effects.ts";
import { ROLL_PAUSE_MS } from "../../machines/worker/health.ts";
import {
  paneOf,
  targetOf,
  type WorkerMemory,
  type WorkerSituation,
  type WorkerView,
} from "../../machines/worker/situation.ts";
import { isDoubtingHost } from "../../machines/worker/stopping.ts";
import { workerMachine } from "../../machines/worker.ts";
import type { Launch, StopOnly } from "../host/types.ts";
import { workerStepName } from "../slurm/step.ts";
import type { Replica } from "../spec/types.ts";
import type { ResourceRecord } from "../state/record.ts";
import { describeWorker } from "../status/describe-worker.ts";
import type { WorkerStatus } from "../status/types.ts";
import type { HostView } from "./host-view.ts";
import type { Loop } from "./loop.ts";
import { Resource } from "./resource.ts";

const NEVER_ABORTED = new AbortController().signal;

/** What a worker sees of the other resources. */
export interface Neighbours {
  seatOf(replica: Replica): WorkerView["seat"];
  rollingSiblingOf(worker: Worker): string | undefined;
  readonly takeover: boolean;
}

/** Shows one replica's machine its pane, and carries out its effects. */
export class Worker extends Resource<WorkerMemory, WorkerSituation, WorkerStatus> {
  readonly kind = "worker";
  replica: Replica | undefined;
  /** It holds the environment, so it lives here between `prepare` and `start`, and is never stored. */
  #launch: Launch | undefined;

  constructor(
    loop: Loop,
    name: string,
    record: ResourceRecord<WorkerMemory>,
    private readonly neighbours: Neighbours,
    private readonly view: HostView,
  ) {
    super(loop, name, [workerMachine], record);
  }

  get inSpec(): boolean {
    return this.replica !== undefined;
  }

  /** The worker that it is a replica of. */
  get family(): string {
    return this.replica?.worker.name ?? this.name;
  }

  /** It is in the middle of something that takes moments, as against a backoff or a busy agent. */
  get inMotion(): boolean {
    const { rolling, startedAt = 0, health } = this.memory;
    if (this.active || this.halted) return this.active;
    if (this.state === "stopped") return this.loop.standingOf(this).tended && isDoubtingHost(this.glance());
    if (!rolling || this.state !== "running") return false;
    return !health?.bad || this.loop.world.clock.now() < startedAt + ROLL_PAUSE_MS;
  }

  status(): WorkerStatus {
    const names = { name: this.name, worker: this.family };
    return describeWorker(names, this.state, this.glance(), this.loop.standingOf(this));
  }

  protected canSee(): boolean {
    return this.view.known;
  }

  protected situate({ memory, time, answer, heldBack }: Situation<WorkerMemory>): WorkerSituation {
    const { host } = this.loop.world;
    return {
      memory,
      time,
      answer,
      heldBack,
      replica: this.replica,
      wish: this.loop.wishFor(this),
      declared: this.declared,
      sighting: this.view.see(this.name),
      host: host.name,
      seat: this.replica && this.neighbours.seatOf(this.replica),
      rollingSibling: this.neighbours.rollingSiblingOf(this),
      takeover: this.neighbours.takeover,
      failure: this.failure,
      lastWords: () => host.lastWords(this.name),
    };
  }

  protected async perform(effect: Effect, signal: AbortSignal = NEVER_ABORTED): Promise<Answer | void> {
    const { host } = this.loop.world;
    switch (effect.type) {
      case "prepare":
        return this.#prepare(signal);
      case "probe":
        return this.#probe(effect.question, signal);
      case "start":
        return this.#start();
      case "rerun":
        return host.rerun(this.name, effect.graceMs);
      case "stop":
        return this.#stop(effect.graceMs, effect.only);
      default:
        return host.disown(this.name);
    }
  }

  async #prepare(signal: AbortSignal): Promise<Answer | void> {
    const situation = this.glance();
    const { replica, seat } = situation;
    const target = targetOf(situation);
    if (replica === undefined || target === undefined || typeof seat === "string") return undefined;
    const result = await this.loop.world.launcher.prepare(this.loop.fleet, replica, seat, signal);
    if (!result.ready) return { type: "blocked", reason: result.reason, message: result.message };
    this.#launch = result.launch;
    return { type: "prepared", target, note: result.note };
  }

  async #start(): Promise<void> {
    const launch = this.#launch;
    this.#launch = undefined;
    if (launch === undefined) return;
    // A step outlives its srun, so a copy may run on a compute node with no pane to show for it. That this one
    // may is stored first, and any earlier one is ended.
    if (launch.mark.jobId !== undefined) {
      this.loop.commit();
      await this.#endSteps(launch.stopGraceMs);
    }
    if (launch.mark.jobId === undefined || this.loop.world.holdsLease())
      await this.loop.world.host.start(launch);
  }

  async #stop(graceMs: number, only?: StopOnly): Promise<Answer | void> {
    const { host, launcher } = this.loop.world;
    const pane = paneOf(this.glance());
    launcher.forget(this.name);
    const placed = pane
      ? pane.mark.jobId !== undefined
      : this.memory.onNode || this.replica?.worker.allocation !== undefined;
    if (placed) await this.#endSteps(graceMs);
    if (!placed || this.loop.world.holdsLease()) await host.stop(this.name, graceMs, only);
    return placed ? { type: "leftNode" } : undefined;
  }

  #endSteps(graceMs: number): Promise<void> {
    return this.loop.world.slurm.endSteps(workerStepName(this.loop.fleet.name, this.name), graceMs);
  }

  async #probe(question: "health" | "busy", signal: AbortSignal): Promise<Answer | void> {
    const mark = paneOf(this.glance())?.mark;
    const replica = question === "busy" ? asCursorWorker(this.name) : this.replica;
    if (mark === undefined || replica === undefined) return undefined;
    return {
      type: "probed",
      health: await this.loop.world.launcher.probe(this.loop.fleet, replica, mark, signal),
    };
  }
}

/** What is in a pane may have left the spec, or changed in it. Its mark is all that Cursor's probe needs. */
function asCursorWorker(name: string): Replica {
  const health = { probe: { kind: "cursor" }, everyMs: 0, failures: 0 } as const;
  return { name, index: 1, worker: { name, revision: "", replicas: 1, env: {}, stopGraceMs: 0, health } };
}
