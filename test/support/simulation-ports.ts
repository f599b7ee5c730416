import type { Host, Launch, StopOnly } from "../../src/host/types.ts";
import type { World } from "../../src/reconciler/world.ts";
import type { Job, JobRequest, Slurm } from "../../src/slurm/types.ts";
import type { Simulation } from "./simulation.ts";
import type { SimulatedWatcher } from "./simulation-watcher.ts";

/** A call from the loop to the world outside it. */
export type Call =
  | { type: "jobs" | "nodes" | "estimate" | "refresh" | "save" | "publish" }
  | { type: "submit"; request: JobRequest }
  | { type: "cancel" | "rename" | "canceller" | "usage"; jobId: string }
  | { type: "endSteps"; step: string }
  | { type: "start"; replica: string; launch: Launch }
  | { type: "stop"; replica: string; only?: StopOnly }
  | { type: "rerun" | "disown" | "prepare" | "probe"; replica: string };

/** What befalls a call's reply: it comes that much later, and so is stale, or it is lost. */
export type Mishap = { delayMs?: number; lost?: boolean; empty?: boolean } | undefined;

const LOST = "Socket timed out on send/recv operation";

/** The world as one loop has it. Every call passes the simulation, which may crash the watcher around it. */
export class Ports {
  readonly world: World;
  /** The last look at the queue failed, or none has ended yet. */
  blind = true;
  readonly #slurm: Slurm;
  readonly #host: Host;
  #closed = false;

  constructor(
    private readonly simulation: Simulation,
    readonly watcher: SimulatedWatcher,
  ) {
    const { clock, cluster, hosts, launcher, store, lease } = simulation;
    this.#slurm = cluster.connect(simulation.spec.fleet.name, watcher.host);
    this.#host = hosts.connect(watcher.host);
    this.world = {
      clock: { now: clock.now, random: clock.random, after: (ms, callback) => this.#after(ms, callback) },
      slurm: this.#tappedSlurm(this.#slurm),
      host: this.#tappedHost(this.#host),
      launcher: {
        prepare: (...all) =>
          this.#call({ type: "prepare", replica: all[1].name }, () => launcher.prepare(...all)),
        probe: (...all) => this.#call({ type: "probe", replica: all[1].name }, () => launcher.probe(...all)),
        forget: (replica) => launcher.forget(replica),
        close: async () => {},
      },
      store: {
        load: () => store.load(),
        lastExec: (jobId) => store.lastExec(jobId),
        isStarting: () => store.isStarting(),
        save: (record) => this.#write({ type: "save" }, () => store.save(record)),
        publish: (status) => this.#write({ type: "publish" }, () => store.publish(status)),
      },
      journal: {
        transition: (entry) => this.#closed || simulation.record(entry),
        note: (entry) => this.#closed || simulation.record(entry),
      },
      holdsLease: () => !this.#closed && lease.holder === watcher,
    };
  }

  close(): void {
    this.#closed = true;
    void this.#slurm.close();
    void this.#host.close();
  }

  #tappedSlurm(slurm: Slurm): Slurm {
    return {
      jobs: () => this.#list(),
      submit: (request) =>
        this.#call({ type: "submit", request }, () => slurm.submit(request), {
          outcome: "unclear",
          message: LOST,
        }),
      cancel: (jobId) => this.#call({ type: "cancel", jobId }, () => slurm.cancel(jobId)),
      rename: (jobId, name) => this.#call({ type: "rename", jobId }, () => slurm.rename(jobId, name)),
      canceller: (jobId) =>
        this.#call({ type: "canceller", jobId }, () => slurm.canceller(jobId), { by: "notYet" }),
      usage: (jobId, previous) => this.#call({ type: "usage", jobId }, () => slurm.usage(jobId, previous)),
      endSteps: (step, graceMs) =>
        this.#call({ type: "endSteps", step }, () => slurm.endSteps(step, graceMs)),
      nodes: () => this.#call({ type: "nodes" }, () => slurm.nodes()),
      estimate: (size, lane) =>
        this.#call({ type: "estimate" }, () => slurm.estimate(size, lane), {
          outcome: "none",
          message: LOST,
        }),
      watch: (ids, wake) => slurm.watch(ids, () => this.#run(wake)),
      close: () => slurm.close(),
    };
  }

  #tappedHost(host: Host): Host {
    return {
      name: host.name,
      refresh: () => this.#call({ type: "refresh" }, () => host.refresh()),
      see: (replica) => host.see(replica),
      replicas: () => host.replicas(),
      start: (launch) =>
        this.#call({ type: "start", replica: launch.replica, launch }, () => host.start(launch)),
      rerun: (replica, graceMs) => this.#call({ type: "rerun", replica }, () => host.rerun(replica, graceMs)),
      stop: (replica, graceMs, only) =>
        this.#call({ type: "stop", replica, only }, () => host.stop(replica, graceMs, only)),
      disown: (replica) => this.#call({ type: "disown", replica }, () => host.disown(replica)),
      lastWords: (replica) => host.lastWords(replica),
      watch: (wake) => host.watch((replica) => this.#run(() => wake(replica))),
      close: () => host.close(),
    };
  }

  /** `blind` changes in the same moment as the loop hears the result. */
  #list(): Promise<Job[]> {
    const listed = this.#call({ type: "jobs" }, () => this.#slurm.jobs());
    listed.then(
      () => (this.blind = false),
      () => (this.blind = true),
    );
    return listed;
  }

  /** `ifLost` is what a call that never throws says when its reply is lost. */
  async #call<T>(call: Call, send: () => Promise<T>, ifLost?: NoInfer<T>): Promise<T> {
    const mishap = this.#closed ? undefined : this.simulation.before(call, this);
    if (this.#closed) return new Promise(() => {});
    const askedAt = this.simulation.clock.now();
    let reply: T | undefined;
    try {
      if (!mishap?.lost) return (reply = mishap?.empty ? ([] as T) : await send());
      await send();
      if (ifLost === undefined) throw new Error(LOST);
      return ifLost;
    } finally {
      if (!this.#closed) this.simulation.after(call, this);
      const { delayMs } = mishap ?? {};
      if (delayMs) await new Promise<void>((resolve) => void this.#after(delayMs, resolve));
      else if (this.#closed || this.watcher.condition !== "running")
        await new Promise<void>((resolve) => this.#run(resolve));
      for (const observer of this.simulation.observers) observer.answered?.(call, askedAt, reply);
    }
  }

  #write(call: Call, write: () => void): void {
    if (!this.#closed) this.simulation.before(call, this);
    if (this.#closed) return;
    write();
    this.simulation.after(call, this);
  }

  #after(ms: number, callback: () => void): () => void {
    let cancelled = false;
    const cancel = this.simulation.clock.after(ms, () => this.#run(() => cancelled || callback()));
    return () => {
      cancelled = true;
      cancel();
    };
  }

  #run(callback: () => unknown): void {
    this.watcher.run(() => this.#closed || callback());
  }
}
