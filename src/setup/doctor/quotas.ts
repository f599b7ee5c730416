import { exportedDefault } from "../../slurm/request.ts";
import type { AllocationSpec, Lane } from "../../spec/types.ts";
import type { Cluster } from "../site/cluster.ts";
import { amountsOf, inWords, type Limit, limitOn, limitOnOneJob, type Place } from "../site/limits.ts";
import { type Finding, problem, warning } from "./finding.ts";

/** The spec's field for each of Slurm's resources. Any other is a GPU. */
const FIELDS: Record<string, string> = { time: "time", cpu: "cpus", mem: "memory", node: "nodes" };

/** The limit that one job is over. Slurm would take such a job, and leave it pending for ever. */
export function breachOf(cluster: Cluster, allocation: AllocationSpec, lane: Lane, env: NodeJS.ProcessEnv) {
  for (const [resource, amount = 0] of Object.entries(amountsOf(allocation, lane.gpuType))) {
    const limit = limitOnOneJob(cluster.policy, placeOf(cluster, lane, env), resource);
    if (limit === undefined || amount <= limit.most) continue;
    const lower = resource === "jobs" ? "Set" : `Lower ${FIELDS[resource] ?? "gpus"}, or set`;
    return {
      cause: `it asks for ${inWords(resource, amount)}, and ${limit.source} allows ${inWords(resource, limit.most)}`,
      remedy: `${lower} another qos or account.`,
    };
  }
  return undefined;
}

/** Whether the jobs that are held at all times fit the user's limits together, each in its first lane. */
export function checkTotals(
  cluster: Cluster,
  allocations: AllocationSpec[],
  env: NodeJS.ProcessEnv,
): Finding[] {
  const totals = new Map<string, Limit & { resource: string; sum: number; largest: number }>();
  for (const allocation of allocations) {
    const [lane] = allocation.lanes;
    if (allocation.mode !== "always" || breachOf(cluster, allocation, lane, env)) continue;
    for (const [resource, amount = 0] of Object.entries(amountsOf(allocation, lane.gpuType))) {
      const limit = limitOn(cluster.policy, placeOf(cluster, lane, env), "perUser", resource);
      if (limit === undefined) continue;
      const key = `${limit.source} ${resource}`;
      const { sum = 0, largest = 0 } = totals.get(key) ?? {};
      const renewed = allocation.renewBefore === "never" ? 0 : amount;
      totals.set(key, { ...limit, resource, sum: sum + amount, largest: Math.max(largest, renewed) });
    }
  }
  const findings = [...totals.values()].flatMap(({ source, most, resource, sum, largest }) => {
    const facts = `The fleet holds ${inWords(resource, sum)} at all times, and ${source} allows you ${inWords(resource, most)}`;
    if (sum > most)
      return problem(
        "allocations",
        `${facts}.`,
        "Make some allocations on-demand or smaller, or set another qos.",
      );
    if (sum + largest <= most) return [];
    return warning(
      "allocations",
      `${facts}. A successor cannot run beside its job, so each renewal leaves a gap.`,
      "If that matters, set another qos or ask for a higher limit.",
    );
  });
  // One limit that leaves a gap says it all.
  const problems = findings.filter(({ level }) => level === "problem");
  return problems.length > 0 ? problems : findings.slice(0, 1);
}

function placeOf({ nodes }: Cluster, lane: Lane, env: NodeJS.ProcessEnv): Place {
  return {
    partition:
      lane.partition ??
      exportedDefault(env, "PARTITION") ??
      nodes.find((node) => node.defaultPartition)?.partition,
    account: lane.account ?? exportedDefault(env, "ACCOUNT"),
    qos: lane.qos ?? exportedDefault(env, "QOS"),
  };
}
