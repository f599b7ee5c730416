import type { WorkerView } from "../../machines/worker/situation.ts";
import { replicasOf } from "../spec/replicas.ts";
import { suggest } from "../spec/suggest.ts";
import type { Fleet, Replica } from "../spec/types.ts";
import { blankRecord, type FleetRecord } from "../state/record.ts";
import { EXIT, UserError } from "../system/errors.ts";
import { Allocation } from "./allocation.ts";
import type { HostView } from "./host-view.ts";
import type { Loop, Member } from "./loop.ts";
import type { Queue } from "./queue.ts";
import { Throttle } from "./throttle.ts";
import { type Neighbours, Worker } from "./worker.ts";

/** Hundreds of calls at once would swamp the controller, and pass a login node's limit on processes. */
export const ALLOCATIONS_AT_ONCE = 8;

/** The fleet's resources, and the few ways in which one depends on another. */
export class Roster implements Neighbours {
  readonly allocations = new Map<string, Allocation>();
  readonly workers = new Map<string, Worker>();
  takeover = false;

  readonly #throttle = new Throttle(ALLOCATIONS_AT_ONCE);
  /** By worker, its replicas; by allocation, the replicas placed in it. */
  #families = new Map<string, Worker[]>();
  #tenants = new Map<string, Worker[]>();
  /** By worker, the replicas that are taking an edit. */
  readonly #rolling = new Map<string, Set<Worker>>();
  readonly #homes = new Map<string, Allocation["home"]>();

  constructor(
    private readonly loop: Loop,
    private readonly queue: Queue,
    private readonly view: HostView,
    private readonly stored: FleetRecord | undefined,
  ) {
    for (const name of Object.keys(stored?.allocations ?? {})) this.allocation(name, true);
    for (const name of Object.keys(stored?.workers ?? {})) this.worker(name, true);
  }

  get all(): (Allocation | Worker)[] {
    return [...this.allocations.values(), ...this.workers.values()];
  }

  /** As the spec lists them, so that a new replica stands beside its siblings. Those that have left it come last. */
  get workersInOrder(): Worker[] {
    return [...new Set([...[...this.#families.values()].flat(), ...this.workers.values()])];
  }

  allocation(name: string, restore = false): Allocation {
    let allocation = this.allocations.get(name);
    if (allocation === undefined) {
      const record = (restore && this.stored?.allocations[name]) || blankRecord({});
      allocation = new Allocation(this.loop, name, record, this.queue, this.#throttle);
      allocation.hasTenants = () =>
        this.tenantsOf(name).some(
          (one) => this.loop.wishFor(one) === "keep" && this.loop.standingOf(one).tended,
        );
      this.allocations.set(name, allocation);
    }
    return allocation;
  }

  worker(name: string, restore = false): Worker {
    let worker = this.workers.get(name);
    if (worker === undefined) {
      const record = (restore && this.stored?.workers[name]) || blankRecord({});
      worker = new Worker(this.loop, name, record, this, this.view);
      this.workers.set(name, worker);
    }
    return worker;
  }

  /** Gives each resource its part of the spec, and returns the workers whose part has changed. */
  declare(fleet: Fleet): Worker[] {
    const before = new Map([...this.workers.values()].map((one) => [one, one.replica?.worker.revision]));
    for (const allocation of this.allocations.values()) allocation.spec = undefined;
    for (const worker of this.workers.values()) worker.replica = undefined;
    for (const spec of fleet.allocations) Object.assign(this.allocation(spec.name), { spec, declared: true });

    this.#families = new Map();
    this.#tenants = new Map();
    this.#rolling.clear();
    for (const spec of fleet.workers) {
      const replicas = replicasOf(spec);
      const known = replicas.flatMap(({ name }) => this.workers.get(name) ?? []);
      const stopped = known.length > 0 && known.every(({ held }) => held);
      const family = replicas.map((replica) =>
        Object.assign(this.worker(replica.name), { replica, declared: true }),
      );
      // Scaling a stopped worker does not start it.
      if (stopped) for (const one of family) one.held = true;
      for (const one of family) this.#trackRolling(one);
      this.#families.set(spec.name, family);
      if (spec.allocation)
        this.#tenants.set(spec.allocation, [...this.tenantsOf(spec.allocation), ...family]);
    }
    return [...this.workers.values()].filter((one) => before.get(one) !== one.replica?.worker.revision);
  }

  /** A worker's name means all its replicas, and `NAME-1` the first alone. */
  named(name: string): (Allocation | Worker)[] {
    const first = this.#families.get(name.replace(/-1$/, ""))?.[0];
    const one = this.allocations.get(name) ?? this.workers.get(name) ?? first;
    const found = this.#families.get(name) ?? (one && [one]);
    if (found) return found;
    const names = this.all.map((resource) => resource.name);
    throw new UserError(
      `The fleet has no worker or allocation "${name}". ${suggest(name, names)}`,
      EXIT.usage,
    );
  }

  tenantsOf(allocation: string): Worker[] {
    return this.#tenants.get(allocation) ?? [];
  }

  /** Replicas go round the job's nodes. */
  seatOf({ worker, index }: Replica): WorkerView["seat"] {
    if (worker.allocation === undefined) return undefined;
    const job = this.#homes.get(worker.allocation) ?? "unknown";
    if (typeof job === "string") return job;
    return { jobId: job.id, node: job.nodes[(index - 1) % job.nodes.length] ?? "", cpus: job.cpus };
  }

  rollingSiblingOf(worker: Worker): string | undefined {
    for (const one of this.#rolling.get(worker.family) ?? []) if (one !== worker) return one.name;
    return undefined;
  }

  /** Passes on what a resource's step means for others, and forgets one that was removed. */
  stepped({ kind, name }: Member): void {
    const resource = kind === "allocation" ? this.allocations.get(name) : this.workers.get(name);
    if (resource instanceof Allocation) this.#trackHome(resource);
    if (resource instanceof Worker) this.#trackRolling(resource);
    if (resource?.state !== "removed") return;
    resource.close();
    (kind === "allocation" ? this.allocations : this.workers).delete(name);
  }

  #trackHome(allocation: Allocation): void {
    const key = (home: Allocation["home"] | undefined) => (typeof home === "object" ? home.id : home);
    const { home, name } = allocation;
    const moved = key(home) !== key(this.#homes.get(name));
    this.#homes.set(name, home);
    if (moved) for (const tenant of this.tenantsOf(name)) tenant.wake();
  }

  #trackRolling(worker: Worker): void {
    const rolling = this.#rolling.get(worker.family);
    if (worker.memory.rolling && worker.inSpec) {
      this.#rolling.set(worker.family, (rolling ?? new Set<Worker>()).add(worker));
    } else if (rolling?.delete(worker)) {
      for (const sibling of this.#families.get(worker.family) ?? []) sibling.wake();
    }
  }
}
