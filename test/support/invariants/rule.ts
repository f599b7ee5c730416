import type { LiveProcess } from "../../../src/simulator/hosts.ts";
import type { SimulatedJob } from "../../../src/simulator/job.ts";
import { workerStepName } from "../../../src/slurm/step.ts";
import { replicasOf } from "../../../src/spec/replicas.ts";
import type { Fleet, Replica } from "../../../src/spec/types.ts";
import type { Observer, Simulation } from "../simulation.ts";
import type { Call } from "../simulation-ports.ts";

export type SafetyRule = (simulation: Simulation, violated: (what: string) => void) => Observer;

export class Violation extends Error {
  readonly at: number;

  constructor(
    readonly rule: string,
    what: string,
    { clock, specs }: Simulation,
  ) {
    super(`${rule}: ${what} (at ${(clock.now() - specs[0]!.changedAt) / 1000} s)`);
    this.at = clock.now();
  }
}

export function allocationOf(job: SimulatedJob): string {
  return job.request.mark.allocation;
}

/** The live jobs that the fleet made for an allocation. */
export function jobsOf({ cluster, spec }: Simulation, allocation: string): SimulatedJob[] {
  return cluster.liveJobs.filter((job) => job.fleet === spec.fleet.name && allocationOf(job) === allocation);
}

/** Ours, in its pane, and not on a host that was silent when it had to speak for it. */
export function isAccountedFor({ mark, stray, disowned, forgotten }: LiveProcess): boolean {
  return mark !== undefined && !stray && !disowned && !forgotten;
}

export function replicasIn(fleet: Fleet): Replica[] {
  return fleet.workers.flatMap(replicasOf);
}

export function namesIn(fleet: Fleet): string[] {
  return [...fleet.allocations, ...replicasIn(fleet)].map(({ name }) => name);
}

/** The replica whose processes a call ends, if it does. */
export function replicaEndedBy(call: Call, { spec }: Simulation): string | undefined {
  if (call.type === "stop") return call.replica;
  return call.type === "endSteps" ? call.step.slice(workerStepName(spec.fleet.name, "").length) : undefined;
}

/** The commands to end a resource that the user has given, and has not surely taken back. */
export function ordersToEnd({ requests }: Simulation, name: string) {
  const names = (given: string) => given === name || given === name.replace(/-\d+$/, "");
  let orders: { type: string; force: boolean; at: number }[] = [];
  for (const request of requests) {
    if ("name" in request && !names(request.name)) continue;
    if (request.type !== "start" && "force" in request) orders.push(request);
    else if (request.stored) orders = orders.filter(({ type }) => TAKEN_BACK_BY[type] !== request.type);
  }
  return orders;
}

const TAKEN_BACK_BY: Record<string, string> = {
  stop: "start",
  restart: "start",
  pause: "resume",
  down: "pass",
};

export function wasNamed(simulation: Simulation, name: string): boolean {
  return ordersToEnd(simulation, name).some(({ type }) => type === "stop" || type === "restart");
}
