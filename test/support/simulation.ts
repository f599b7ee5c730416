import type { Reconciler, ReconcilerOptions } from "../../src/reconciler/reconciler.ts";
import { handleRequest } from "../../src/reconciler/requests.ts";
import type { Note, Transition } from "../../src/reconciler/world.ts";
import { SimulatedCluster } from "../../src/simulator/cluster.ts";
import { SimulatedHosts } from "../../src/simulator/hosts.ts";
import { SimulatedLauncher } from "../../src/simulator/launcher.ts";
import type { ClusterNode } from "../../src/slurm/types.ts";
import { parseSpec } from "../../src/spec/load.ts";
import type { Fleet } from "../../src/spec/types.ts";
import type { Request } from "../../src/state/inbox.ts";
import type { AllocationStatus, FleetStatus, WorkerStatus } from "../../src/status/types.ts";
import { SECOND } from "../../src/system/clock.ts";
import { SimulatedClock } from "./simulated-clock.ts";
import type { Call, Mishap, Ports } from "./simulation-ports.ts";
import { SimulatedLease, SimulatedStore } from "./simulation-store.ts";
import { SimulatedWatcher } from "./simulation-watcher.ts";

/** How long a thawed watcher's loop runs on before it hears that it has lost the lease. */
const NOTICE_MS = SECOND;

export type WatcherOptions = Partial<Omit<ReconcilerOptions, "changedAt">>;

/** Whoever checks or disturbs a simulation. */
export interface Observer {
  before?(call: Call, ports: Ports): Mishap | void;
  after?(call: Call, ports: Ports): void;
  /** The loop has the reply, or with none, the error. */
  answered?(call: Call, askedAt: number, reply: unknown): void;
  edited?(): void;
  journalled?(entry: Note | Transition): void;
  written?(text: string): void;
  /** Time has passed. What this throws fails the test. */
  advanced?(): void;
}

export function fleetOf(yaml: string): Fleet {
  return parseSpec(yaml, "/specs/reconcile.yaml", { HOME: "/home/me" });
}

/** The real loop, on the simulator and a simulated clock. Nothing runs until `start`, and time must `advance`. */
export class Simulation {
  readonly clock: SimulatedClock;
  readonly cluster: SimulatedCluster;
  readonly hosts: SimulatedHosts;
  readonly launcher: SimulatedLauncher;
  readonly store = new SimulatedStore((text) => this.observers.forEach((one) => one.written?.(text)));
  readonly lease = new SimulatedLease<SimulatedWatcher>();
  readonly observers: Observer[] = [];
  readonly transitions: (Transition & { at: number })[] = [];
  readonly notes: (Note & { at: number })[] = [];
  /** Every state of the spec file, each with the last good fleet. */
  readonly specs: Simulation["spec"][] = [];
  /** `stored`: it was answered, and the state folder could be written. */
  readonly requests: (Request & { at: number; stored: boolean })[] = [];
  readonly stateLosses: number[] = [];
  /** The hosts that have held the lease, which is noted outside the state folder. */
  readonly hostsSeen = new Set<string>();
  spec: { fleet: Fleet; changedAt: number; rejection?: string };
  watchers: SimulatedWatcher[] = [];
  #cancelElection: (() => void) | undefined;

  constructor(spec: string | Fleet, { seed, nodes }: { seed?: number; nodes?: ClusterNode[] } = {}) {
    const fleet = typeof spec === "string" ? fleetOf(spec) : spec;
    this.clock = new SimulatedClock(seed);
    this.cluster = new SimulatedCluster(this.clock, nodes);
    this.hosts = new SimulatedHosts(this.clock, { cluster: this.cluster, fleet: fleet.name });
    this.launcher = new SimulatedLauncher(this.clock);
    this.spec = { fleet, changedAt: this.clock.now() };
    this.specs.push(this.spec);
  }

  /** The watcher that holds the lease, unless it is dead or frozen. */
  get leader(): SimulatedWatcher | undefined {
    return this.lease.holder?.condition === "running" ? this.lease.holder : undefined;
  }

  get loop(): Reconciler {
    if (!this.leader?.loop) throw new Error("No running watcher holds the lease.");
    return this.leader.loop;
  }

  status(): FleetStatus {
    return this.loop.status();
  }

  allocation(name: string): AllocationStatus | undefined {
    return this.status().allocations.find((one) => one.name === name);
  }

  worker(name: string): WorkerStatus | undefined {
    return this.status().workers.find((one) => one.name === name);
  }

  async advance(ms: number): Promise<void> {
    await this.clock.advance(ms);
    for (const observer of this.observers) observer.advanced?.();
  }

  /** The watcher that is returned can `crash`, `freeze` and `thaw`. */
  start(host = "login1", options: WatcherOptions = {}): SimulatedWatcher {
    const watcher = new SimulatedWatcher(this, host, options);
    this.watchers.push(watcher);
    this.elect();
    return watcher;
  }

  /** Kills the watchers on a host, and starts a new one there. */
  restart(host = "login1", options: WatcherOptions = {}): SimulatedWatcher {
    for (const watcher of this.watchers) if (watcher.host === host) watcher.crash();
    return this.start(host, options);
  }

  apply(spec: string | Fleet): void {
    this.#edit({ fleet: typeof spec === "string" ? fleetOf(spec) : spec, changedAt: this.clock.now() });
  }

  reject(rejection = "The spec is empty."): void {
    this.#edit({ fleet: this.spec.fleet, changedAt: this.clock.now(), rejection });
  }

  /** Resolves with the leader's answer, which takes time, and never comes if it dies first. */
  async send(request: Request): Promise<void> {
    const { loop } = this;
    const entry = { ...request, at: this.clock.now(), stored: false };
    this.requests.push(entry);
    await handleRequest(loop, request);
    entry.stored = this.store.writable && this.leader?.loop === loop;
  }

  /** Sends it, and lets time pass until it is answered. */
  async request(request: Request): Promise<void> {
    // A violation stops the watchers, and is then the reason why no answer comes.
    await this.clock.finish(this.send(request)).finally(() => this.advance(0));
  }

  /** The lease goes with the folder, so the leader starts again with no memory. */
  loseState(): void {
    this.stateLosses.push(this.clock.now());
    this.store.lose();
    this.hosts.loseRecords();
    this.lease.holder = undefined;
    this.elect();
  }

  /** Ends the loops that have lost the lease, and gives it to whoever may take it, now or when it expires. */
  elect(): void {
    const { lease, clock } = this;
    this.#cancelElection?.();
    this.watchers = this.watchers.filter(({ condition }) => condition !== "dead");
    const waiting = this.watchers.filter((one) => one.condition === "running" && one !== lease.holder);
    for (const watcher of waiting) watcher.standBy();
    const [next] = waiting.sort((a, b) => Math.sign(lease.freeAt(a) - lease.freeAt(b)) || 0);
    const at = next ? lease.freeAt(next) : Infinity;
    if (!next || at === Infinity) return;
    if (at > clock.now()) {
      this.#cancelElection = clock.after(at - clock.now(), () => this.elect());
      return;
    }
    lease.take(next, clock.now());
    next.lead();
  }

  electAfterBeat(): void {
    this.clock.after(NOTICE_MS, () => this.elect());
  }

  before(call: Call, ports: Ports): Mishap {
    let mishap: Mishap;
    for (const observer of this.observers) mishap = observer.before?.(call, ports) ?? mishap;
    return mishap;
  }

  after(call: Call, ports: Ports): void {
    for (const observer of this.observers) observer.after?.(call, ports);
  }

  record(entry: Note | Transition): void {
    const at = this.clock.now();
    if ("machine" in entry) this.transitions.push({ ...entry, at });
    else this.notes.push({ ...entry, at });
    for (const observer of this.observers) observer.journalled?.(entry);
  }

  #edit(spec: Simulation["spec"]): void {
    this.spec = spec;
    this.specs.push(spec);
    for (const observer of this.observers) observer.edited?.();
    for (const watcher of this.watchers) {
      watcher.run(() => {
        if (spec.rejection === undefined) watcher.loop?.apply(spec.fleet, spec.changedAt);
        else watcher.loop?.reject(spec.rejection);
      });
    }
  }
}
