import prettyMs from "pretty-ms";
import { formatMemory } from "../../spec/memory.ts";
import type { Lane, Size } from "../../spec/types.ts";
import { plural } from "../../system/plural.ts";
import type { Amounts, Limits, Policy } from "./policy.ts";

export type Place = Pick<Lane, "partition" | "account" | "qos">;

export interface Limit {
  most: number;
  /** Such as `QOS normal`. */
  source: string;
}

/** The limit on a resource in a place. As in Slurm, the first that is set wins: partition's QOS, job's QOS, account. */
export function limitOn(
  policy: Policy,
  place: Place,
  scope: keyof Limits,
  resource: string,
): Limit | undefined {
  if (!policy.enforced) return undefined;
  for (const [source, limits] of rulesFor(policy, place)) {
    const most = limits?.[scope][resource];
    if (most !== undefined) return { most, source };
  }
  return undefined;
}

/** The most that one job can have, since a limit for each user also binds their only job. */
export function limitOnOneJob(policy: Policy, place: Place, resource: string): Limit | undefined {
  const limits = [limitOn(policy, place, "perJob", resource), limitOn(policy, place, "perUser", resource)];
  return limits.filter((one) => one !== undefined).sort((a, b) => a.most - b.most)[0];
}

/** What one job counts as. */
export function amountsOf(
  { cpus = 1, memoryMb = 0, gpus, nodes, timeMs, minTimeMs }: Size,
  gpuType?: string,
): Amounts {
  return {
    time: minTimeMs ?? timeMs,
    jobs: 1,
    node: nodes,
    cpu: cpus * nodes,
    mem: memoryMb * nodes,
    "gres/gpu": gpus * nodes,
    ...(gpuType !== undefined && { [`gres/gpu:${gpuType}`]: gpus * nodes }),
  };
}

export function inWords(resource: string, amount: number): string {
  if (resource === "time") return prettyMs(amount).replaceAll(" ", "");
  if (resource === "mem") return `${formatMemory(amount)} of memory`;
  const noun =
    { jobs: "job", node: "node", cpu: "CPU" }[resource] ?? `${resource.split(":")[1] ?? ""} GPU`.trim();
  return plural(amount, noun);
}

function rulesFor({ associations, qoses, partitions }: Policy, place: Place): [string, Limits | undefined][] {
  const account = place.account ?? associations[0]?.account;
  const ofAccount = associations.filter((one) => one.account === account);
  const association =
    ofAccount.find((one) => one.partition === place.partition) ??
    ofAccount.find((one) => one.partition === "");
  const jobQos = place.qos ?? association?.defaultQos ?? "";
  const order = [partitions.get(place.partition ?? "")?.qos ?? "", jobQos];
  if (qoses.get(jobQos)?.overridesPartition) order.reverse();
  return [
    ...order.map((name): [string, Limits | undefined] => [`QOS ${name}`, qoses.get(name)]),
    [`account ${account}`, association],
  ];
}
