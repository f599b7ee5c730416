import { hasGpus } from "../../lanes/fit.ts";
import { estimateStart } from "../../slurm/estimate.ts";
import type { ClusterNode } from "../../slurm/types.ts";
import type { Lane, Size } from "../../spec/types.ts";
import type { Cluster } from "./cluster.ts";
import { limitOnOneJob, type Place } from "./limits.ts";
import { partitionsWith, placesIn } from "./places.ts";

/** Each makes the controller run its scheduler. This many for a job with GPUs, and as many for one without. */
const MOST_TRIALS = 6;

/** More types than this are not worth a lane each. */
const MOST_GPU_TYPES = 8;

/** A slice of a GPU, such as `1g.10gb`. */
const MIG = /\dg\.\d+gb/;

export interface Wish {
  gpus: 0 | 1;
  cpus: number;
  memoryMb: number;
  timeMs: number;
  /** GPU types to put first. */
  gpuTypes?: string[];
}

export interface Offer {
  size: Size;
  place: Place;
  gpuTypes: string[];
}

export interface Choice extends Offer {
  /** Why `sbatch --test-only` did not accept it. */
  doubt?: string;
}

/** The first request, no larger than the wish, that this cluster takes. Undefined where no node is of its kind. */
export async function chooseRequest(
  cluster: Cluster,
  wish: Wish,
  env: NodeJS.ProcessEnv,
  given: Place = {},
): Promise<Choice | undefined> {
  let refused: Choice | undefined;
  for (const offer of offersFor(cluster, wish, env, given).slice(0, MOST_TRIALS)) {
    const answer = await estimateStart(cluster.call, offer.size, laneOf(offer), env);
    if (answer.outcome === "starts") return offer;
    if (answer.outcome === "none") return { ...offer, doubt: answer.message };
    refused ??= { ...offer, doubt: answer.message };
  }
  return refused;
}

export function laneOf({ place, gpuTypes }: Offer): Lane {
  return { ...place, name: "trial", paid: false, gpuType: gpuTypes[0], extraArgs: [] };
}

function offersFor(cluster: Cluster, wish: Wish, env: NodeJS.ProcessEnv, given: Place): Offer[] {
  const among = (wanted: (node: ClusterNode) => boolean) =>
    partitionsWith(
      cluster,
      (node) => wanted(node) && node.partition === (given.partition ?? node.partition),
      env,
    );
  const partitions = wish.gpus > 0 ? among(hasGpus) : [...among((node) => !hasGpus(node)), ...among(hasGpus)];
  const rounds = partitions.map(({ partition, nodes }) =>
    placesIn(cluster.policy, partition, env).flatMap((found) => {
      const place = { partition, account: given.account ?? found.account, qos: given.qos ?? found.qos };
      return offerIn(cluster, wish, place, nodes) ?? [];
    }),
  );
  const [best, ...others] = rounds.flatMap(([first]) => first ?? []);
  if (best === undefined) return [];
  // Some sites refuse any request for memory, or set it and the CPUs by the GPU count.
  const bare = { ...best, size: { ...best.size, cpus: undefined, memoryMb: undefined } };
  const otherAccounts = rounds.flatMap(([, ...rest]) => rest);
  return [best, bare, ...otherAccounts.splice(0, 1), ...others, ...otherAccounts];
}

function offerIn({ policy }: Cluster, wish: Wish, place: Place, all: ClusterNode[]): Offer | undefined {
  const allowed = (resource: string) => limitOnOneJob(policy, place, resource)?.most ?? Infinity;
  if (allowed("jobs") < 1 || allowed("gres/gpu") < wish.gpus) return undefined;
  const nodes = all.some((node) => node.usable) ? all.filter((node) => node.usable) : all;
  // No more than one GPU's share of the smallest node, so that any of them can take it and no other GPU is stranded.
  const share = (amount: (node: ClusterNode) => number) =>
    nodes.reduce(
      (least, node) => Math.min(least, amount(node) / (wish.gpus > 0 ? gpuCount(node) : 1)),
      Infinity,
    );
  const gigabytes = Math.floor(
    Math.min(
      wish.memoryMb,
      allowed("mem"),
      share((node) => node.memoryMb.total),
    ) / 1024,
  );
  const size = {
    nodes: 1,
    gpus: wish.gpus,
    cpus: Math.max(
      1,
      Math.floor(
        Math.min(
          wish.cpus,
          allowed("cpu"),
          share((node) => node.cpus.total),
        ),
      ),
    ),
    // A site that does not count memory gives each node one megabyte.
    memoryMb: gigabytes * 1024 || undefined,
    timeMs: Math.min(wish.timeMs, allowed("time"), nodes[0]?.maxTimeMs ?? Infinity),
  };
  const types = wish.gpus > 0 ? typesOn(nodes, wish).filter((type) => allowed(`gres/gpu:${type}`) > 0) : [];
  return { size, place, gpuTypes: types.slice(0, MOST_GPU_TYPES) };
}

function gpuCount({ gpus }: ClusterNode): number {
  return Object.values(gpus).reduce((sum, { total }) => sum + total, 0);
}

/** The wished-for first, then the most plentiful. None where some GPUs have no type, since a list would shut them out. */
function typesOn(nodes: ClusterNode[], { gpuTypes = [] }: Wish): string[] {
  const counts = new Map<string, number>();
  for (const [type, { total }] of nodes.flatMap((node) => Object.entries(node.gpus))) {
    if (!MIG.test(type)) counts.set(type, (counts.get(type) ?? 0) + total);
  }
  if (counts.has("")) return [];
  const plentiful = [...counts].sort((a, b) => b[1] - a[1]).map(([type]) => type);
  return [...new Set([...gpuTypes.filter((type) => counts.has(type)), ...plentiful])];
}
