import type { AllocationSpec, Replica } from "../../../src/spec/types.ts";
import { MINUTE, SECOND } from "../../../src/system/clock.ts";
import type { Observer, Simulation } from "../simulation.ts";
import { allocationOf, jobsOf, namesIn, replicasIn, Violation } from "./rule.ts";

/** The longest wait is the hour after which a refused request is sent again. */
const DEADLINE_MS = 70 * MINUTE;

const FURTHER_PASSES = 2;
const BETWEEN_PASSES_MS = 10 * SECOND;

/** Bound: what left the spec while no stored record said that a spec had declared it is left alone. */
export class Settling implements Observer {
  readonly #unrecorded = new Set<string>();

  constructor(private readonly simulation: Simulation) {}

  edited(): void {
    const { specs, store, spec } = this.simulation;
    const kept = namesIn(spec.fleet);
    const dropped = namesIn(specs.at(-2)!.fleet).filter((name) => !kept.includes(name));
    const stored = dropped.length > 0 ? store.load() : undefined;
    for (const name of dropped)
      if (!(stored?.allocations[name] ?? stored?.workers[name])?.declared) this.#unrecorded.add(name);
  }

  async check(): Promise<void> {
    const { simulation } = this;
    const start = simulation.clock.now();
    for (let wait = SECOND; ; wait = Math.min(wait * 2, 2 * MINUTE)) {
      await simulation.advance(wait);
      const difference = this.#difference();
      if (difference === undefined && !this.#isRenewalNear()) break;
      if (simulation.clock.now() > start + DEADLINE_MS) this.#fail(difference ?? "a renewal is always near");
    }
    const acts = () => [...simulation.cluster.acts, ...simulation.hosts.acts];
    const before = new Set(acts());
    for (let pass = 0; pass < FURTHER_PASSES; pass++) {
      await simulation.request({ type: "look" });
      await simulation.advance(BETWEEN_PASSES_MS);
    }
    const extra = acts().find((act) => !before.has(act));
    if (extra) this.#fail(`a further pass did a ${extra.kind}`);
  }

  #fail(what: string): never {
    throw new Violation("It settles", what, this.simulation);
  }

  /** A renewal may be due from half of a job's time on, and is no failure to settle. */
  #isRenewalNear(): boolean {
    const { cluster, clock, spec } = this.simulation;
    const soon = clock.now() + FURTHER_PASSES * BETWEEN_PASSES_MS + SECOND;
    return cluster.liveJobs.some((job) => {
      const declared = spec.fleet.allocations.find(({ name }) => name === allocationOf(job));
      return declared && (job.endsAt ?? Infinity) - declared.timeMs / 2 <= soon;
    });
  }

  #difference(): string | undefined {
    const { spec, cluster, hosts, leader, stateLosses } = this.simulation;
    if (!leader?.loop?.settled) return "no watcher says that the fleet has settled";
    const kept = namesIn(spec.fleet);
    const present = [
      ...cluster.liveJobs.filter((job) => job.fleet === spec.fleet.name).map(allocationOf),
      ...hosts.processes().flatMap(({ replica, mark }) => (mark ? replica : [])),
    ];
    const left = present.find((name) => !kept.includes(name) && !this.#unrecorded.has(name));
    if (left && stateLosses.length === 0) return `${left} is not in the spec, and still runs`;
    const { workers, allocations } = leader.loop.status();
    const mustGo = (name: string) =>
      !kept.includes(name) && !this.#unrecorded.has(name) && stateLosses.length === 0;
    const open =
      workers.find(({ name, state }) => state === "unknown" || state === "stopping" || mustGo(name)) ??
      allocations.find(({ state }) => state === "releasing");
    if (open) return `${open.name} still shows as ${open.state}`;
    return [
      ...spec.fleet.allocations.map((allocation) => this.#allocationDifference(allocation)),
      ...replicasIn(spec.fleet).map((replica) => this.#replicaDifference(replica)),
    ].find(Boolean);
  }

  #allocationDifference({ name, mode }: AllocationSpec): string | undefined {
    const { spec } = this.simulation;
    const ours = jobsOf(this.simulation, name);
    const wanted = mode === "always" || spec.fleet.workers.some(({ allocation }) => allocation === name);
    const has = `${name} has ${ours.map((job) => `${job.id} (${job.name}, ${job.state})`).join(", ") || "no job"}`;
    if (!wanted) return ours.length > 0 ? has : undefined;
    const named = this.#runningAs(name);
    return named.length > 0 &&
      ours.length <= 1 &&
      ours.every((job) => job.phase === "running" && job.name !== `${name}-draining`)
      ? undefined
      : has;
  }

  #replicaDifference({ name, worker }: Replica): string | undefined {
    const copies = this.simulation.hosts.processes(name);
    const [copy] = copies;
    if (!copy || copies.length > 1) return `${name} has ${copies.length} processes`;
    if (!copy.mark) return undefined;
    if (this.simulation.hosts.panes(name) > 1) return `${name} has left a pane behind`;
    if (copy.stray || copy.disowned || copy.mark.revision !== worker.revision)
      return `${name} is not as its spec says`;
    const homes: (string | undefined)[] =
      worker.allocation === undefined ? [undefined] : this.#runningAs(worker.allocation);
    return homes.includes(copy.mark.jobId) ? undefined : `${name} runs in job ${copy.mark.jobId}`;
  }

  /** Beside an adopted job, ours keeps the name `-next`. */
  #runningAs(name: string): string[] {
    const { cluster, spec } = this.simulation;
    const jobs = cluster.liveJobs.filter(
      (job) => allocationOf(job) === name && (job.fleet ?? spec.fleet.name) === spec.fleet.name,
    );
    return jobs.some((job) => job.name === name)
      ? jobs.filter(({ phase }) => phase === "running").map(({ id }) => id)
      : [];
  }
}
