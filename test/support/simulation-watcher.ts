import { Reconciler } from "../../src/reconciler/reconciler.ts";
import type { World } from "../../src/reconciler/world.ts";
import type { Simulation, WatcherOptions } from "./simulation.ts";
import { Ports } from "./simulation-ports.ts";
import type { Contender } from "./simulation-store.ts";

/** One watcher's process. It stands by until it has the lease, and then runs the real loop. */
export class SimulatedWatcher implements Contender {
  condition: Contender["condition"] = "running";
  quietSince = 0;
  loop: Reconciler | undefined;
  ports: Ports | undefined;
  #deferred: (() => void)[] = [];

  constructor(
    private readonly simulation: Simulation,
    readonly host: string,
    private readonly options: WatcherOptions,
  ) {}

  lead(): void {
    const { simulation, options } = this;
    this.ports = new Ports(simulation, this);
    const world: World = this.ports.world;
    const { fleet, changedAt, rejection } = simulation.spec;
    const otherHosts = simulation.hostsSeen.add(this.host).size > 1;
    this.loop = new Reconciler(world, fleet, {
      scope: "fleet",
      watchJobs: true,
      otherHosts,
      ...options,
      changedAt,
    });
    if (rejection !== undefined) this.loop.reject(rejection);
  }

  /** Ends its loop with no last write. */
  standBy(): void {
    this.ports?.close();
    this.loop?.close();
    this.loop = this.ports = undefined;
  }

  /** SIGKILL. What it has already sent still arrives. */
  crash(): void {
    this.#quieten("dead");
    this.#deferred = [];
    this.standBy();
    this.simulation.elect();
  }

  /** SIGSTOP. Its timers, wake-ups and replies wait for the thaw. */
  freeze(): void {
    if (this.condition === "running") this.#quieten("frozen");
    this.simulation.elect();
  }

  /** If the lease has gone to another meanwhile, its loop runs on until its next beat tells it so. */
  thaw(): void {
    if (this.condition !== "frozen") return;
    this.condition = "running";
    for (const callback of this.#deferred.splice(0)) this.run(callback);
    this.simulation.electAfterBeat();
  }

  /** Runs the callback now, after the thaw, or never. */
  run(callback: () => void): void {
    if (this.condition === "running") callback();
    else if (this.condition === "frozen") this.#deferred.push(callback);
  }

  #quieten(condition: "frozen" | "dead"): void {
    if (this.condition === "running") this.quietSince = this.simulation.clock.now();
    this.condition = condition;
  }
}
