import type { SimulatedJob } from "../../src/simulator/job.ts";
import type { Request } from "../../src/state/inbox.ts";
import { isUserError } from "../../src/system/errors.ts";
import { type Observer, Simulation } from "../support/simulation.ts";
import type { Call, Mishap, Ports } from "../support/simulation-ports.ts";
import { fleetFor, type Shape } from "./fleets.ts";

export const HOSTS = ["login1", "login2"] as const;

/** A fault that lies in wait for a call. */
export interface Trap {
  calls: readonly Call["type"][];
  /** How many such calls pass first. */
  skip: number;
  before?(ports: Ports): Mishap | void;
  after?(ports: Ports): void;
}

/** A simulation, and what a schedule needs to disturb it and to mend it again. */
export class Stage extends Simulation {
  traps: Trap[] = [];
  /** Each undoes a lasting fault. */
  readonly mends = new Map<string, () => void>();
  /** The last listing was a false empty one, and so the next must not be. */
  listedEmpty = false;

  constructor(
    public shape: Shape,
    seed: number,
  ) {
    super(fleetFor(shape), { seed });
    this.observers.push(this.#trapper());
  }

  /** One of the live jobs of this user. */
  withJob(n: number, act: (job: SimulatedJob) => unknown): void {
    const jobs = this.cluster.liveJobs;
    if (jobs.length > 0) act(pick(jobs, n));
  }

  /** Begins a fault that lasts until it is mended. */
  lasting(name: string, begin: () => void, mend: () => void): void {
    this.mends.get(name)?.();
    this.mends.set(name, mend);
    begin();
  }

  mend(name: string): void {
    const mend = this.mends.get(name);
    this.mends.delete(name);
    mend?.();
  }

  /** A command that finds no watcher, or names nothing, has no effect. */
  command(request: Request): void {
    if (!this.leader?.loop) return;
    this.send(request).catch((error: unknown) => {
      if (!isUserError(error)) throw error;
    });
  }

  ensureWatcher(host: string): void {
    const there = this.watchers.some((one) => one.host === host && one.condition !== "dead");
    if (!there && !this.mends.has(`host ${host}`)) this.start(host);
  }

  #trapper(): Observer {
    const sprung = new Map<Call, Trap>();
    return {
      before: (call, ports) => {
        const trap = this.traps.find((one) => one.calls.includes(call.type) && one.skip-- <= 0);
        if (trap) this.traps = this.traps.filter((other) => other !== trap);
        if (trap?.after) sprung.set(call, trap);
        const mishap = trap?.before?.(ports);
        if (call.type === "jobs") this.listedEmpty = mishap?.empty === true;
        return mishap;
      },
      after(call, ports) {
        sprung.get(call)?.after?.(ports);
        sprung.delete(call);
      },
    };
  }
}

export function pick<T>(choices: readonly T[], n: number): T {
  return choices[n % choices.length]!;
}
