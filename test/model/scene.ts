import { stringify } from "yaml";
import { checkSafety } from "../support/invariants.ts";
import { Simulation } from "../support/simulation.ts";

type Fields = Record<string, unknown>;

export interface WrittenSpec {
  resync?: string;
  allocations?: Record<string, Fields>;
  workers?: Record<string, Fields>;
}

/** The real loop on the simulator, under the safety rules, with the verbs that the models use. */
export class Scene extends Simulation {
  #written: WrittenSpec;
  #host = "login1";
  #number = 1;
  readonly #steps: (() => void)[] = [];

  constructor(private readonly original: WrittenSpec) {
    super(stringify(original));
    this.#written = original;
    checkSafety(this);
  }

  get now(): number {
    return this.clock.now();
  }

  waitUntil(moment: number): Promise<void> {
    return this.advance(Math.max(moment - this.now, 0));
  }

  /** For news that nothing pushes to the watcher. */
  look(): Promise<void> {
    return this.request({ type: "look" });
  }

  /** The oldest live job of that name. */
  job(name: string) {
    const job = this.cluster.liveJobs.find((one) => one.name === name);
    if (!job) throw new Error(`Expected a live job named ${name}.`);
    return job;
  }

  beginStep(jobId: string): void {
    this.#steps.push(this.cluster.startStep(jobId, "make"));
  }

  endSteps(): void {
    for (const end of this.#steps.splice(0)) end();
  }

  /** A value that no earlier edit has used. */
  nextNumber(): number {
    return ++this.#number;
  }

  /** Changes fields of an allocation or a worker, or without any, removes it. */
  edit(name: string, fields: Fields | undefined): void {
    const section = this.#written.allocations?.[name] ? "allocations" : "workers";
    const { [name]: before, ...others } = this.#written[section] ?? {};
    const entries = fields ? { ...others, [name]: { ...before, ...fields } } : others;
    this.#save({ ...this.#written, [section]: entries });
  }

  restoreSpec(): void {
    this.#save(this.original);
  }

  /** Kills the watcher, and starts one on the same host or on another. */
  restartWatcher(host = this.#host): void {
    this.leader?.crash();
    if (host !== this.#host) this.lease.holder = undefined;
    this.#host = host;
    this.start(host);
  }

  #save(spec: WrittenSpec): void {
    this.#written = spec;
    this.apply(stringify({ fleet: "default", ...spec }));
  }
}
