import { exportedDefault } from "../../slurm/request.ts";
import type { ClusterNode } from "../../slurm/types.ts";
import type { Cluster } from "./cluster.ts";
import type { Place } from "./limits.ts";
import type { Policy } from "./policy.ts";

/** Partitions with such names are for short trials, lose jobs to preemption, or cost money. */
const SPECIAL = /debug|test|devel|preempt|scaveng|requeue|spot|paid|premium|admin|xfer|transfer/i;

/** The partitions that have such nodes, the likeliest first: the user's own default, then the site's. */
export function partitionsWith(
  { nodes }: Cluster,
  wanted: (node: ClusterNode) => boolean,
  env: NodeJS.ProcessEnv,
): { partition: string; nodes: ClusterNode[] }[] {
  const members = new Map<string, ClusterNode[]>();
  for (const node of nodes.filter(wanted)) {
    if (!members.get(node.partition)?.push(node)) members.set(node.partition, [node]);
  }
  const demerit = (partition: string, its: ClusterNode[]) =>
    8 * Number(!its.some((node) => node.usable)) +
    4 * Number(partition !== exportedDefault(env, "PARTITION")) +
    2 * Number(SPECIAL.test(partition)) +
    Number(!its[0]?.defaultPartition);
  return [...members]
    .sort((a, b) => demerit(...a) - demerit(...b) || b[1].length - a[1].length)
    .map(([partition, its]) => ({ partition, nodes: its }));
}

/** The accounts with which this user may enter a partition, each with a QOS where its default is not let in. */
export function placesIn(
  { associations, partitions }: Policy,
  partition: string,
  env: NodeJS.ProcessEnv,
): Place[] {
  const rules = partitions.get(partition);
  const preferred = exportedDefault(env, "ACCOUNT");
  const places = associations
    .filter((one) => [partition, ""].includes(one.partition) && rules?.allowsAccount(one.account) !== false)
    .sort((a, b) => Number(b.account === preferred) - Number(a.account === preferred))
    .flatMap(({ account, qoses, defaultQos }): Place[] => {
      if (rules?.allowsQos(defaultQos) !== false) return [{ partition, account }];
      return qoses.filter((qos) => rules.allowsQos(qos)).map((qos) => ({ partition, account, qos }));
    });
  // A parent account may be what the partition lets in, which only Slurm can tell.
  return places.length > 0 ? places : [{ partition }];
}
