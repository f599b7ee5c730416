import type { LiveProcess } from "../../src/simulator/hosts.ts";
import type { Scene } from "./scene.ts";

/** What a user finds with `reconcile status`, squeue and ps. */
export interface Sight {
  /** Its state and reason. */
  allocation: string | undefined;
  workers: string[];
  jobs: string[];
  processes: string[];
}

export const NOTHING: Sight = { allocation: undefined, workers: [], jobs: [], processes: [] };

export function sightOf(scene: Scene): Sight {
  const { allocations, workers } = scene.status();
  const hasLanes = scene.specs[0]?.fleet.allocations.some(({ lanes }) => lanes.length > 1);
  return {
    allocation: allocations.map(({ state, reason }) => `${state} ${reason}`).join(", ") || undefined,
    workers: workers.map(({ name, state, reason }) => `${name} ${state} ${reason}`).sort(),
    jobs: scene.cluster.liveJobs
      .map(({ name, phase, request }) => `${name} ${phase}${hasLanes ? ` on ${request.lane.name}` : ""}`)
      .sort(),
    processes: scene.hosts
      .processes()
      .map((process) => describeProcess(scene, process))
      .sort(),
  };
}

/** How often each thing has happened so far. */
export function tallyOf({ cluster, hosts, transitions, notes }: Scene) {
  return {
    submits: cluster.acts.filter(({ kind }) => kind === "submit").length,
    cancels: cluster.acts.filter(({ kind }) => kind === "cancel").length,
    starts: hosts.acts.filter(({ kind }) => kind === "start" || kind === "rerun").length,
    alerts: [...transitions, ...notes].filter(({ alert }) => alert).length,
  };
}

export type Tally = ReturnType<typeof tallyOf>;

function describeProcess({ cluster, spec }: Scene, { replica, host, mark, frozen, stray }: LiveProcess) {
  const [worker] = spec.fleet.workers;
  const remarks = [
    !mark && "external",
    mark && worker && mark.revision !== worker.revision && "outdated",
    frozen && "frozen",
    stray && "stray",
  ];
  const place = mark?.jobId ? `in ${cluster.job(mark.jobId).name}` : `on ${host}`;
  return [`${replica} ${place}`, ...remarks.filter(Boolean)].join(", ");
}
