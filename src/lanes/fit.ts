import { expandHostlist } from "../slurm/hostlist.ts";
import type { Capacity, ClusterNode } from "../slurm/types.ts";
import type { Lane, Size } from "../spec/types.ts";
import { meetsConstraint } from "./constraint.ts";

/** A test of whether a lane's partitions, constraint and exclusions let a job onto a node. */
export function inLane(lane: Lane): (node: ClusterNode) => boolean {
  const partitions = lane.partition?.split(",");
  const excluded = new Set(lane.exclude ? expandHostlist(lane.exclude) : []);
  const hasFeatures = meetsConstraint(lane.constraint);
  return (node) =>
    (partitions ? partitions.includes(node.partition) : node.defaultPartition) &&
    !excluded.has(node.name) &&
    hasFeatures(node.features);
}

/** Whether this one node has the GPUs, CPUs and memory: in all (`total`), or at this moment (`free`). */
export function hasRoom(node: ClusterNode, size: Size, lane: Lane, measure: keyof Capacity): boolean {
  return (
    node.cpus[measure] >= (size.cpus ?? 1) &&
    node.memoryMb[measure] >= (size.memoryMb ?? 1) &&
    (size.gpus === 0 || countGpus(node, lane, measure) >= size.gpus)
  );
}

export function allowsTime({ maxTimeMs = Infinity }: ClusterNode, size: Size): boolean {
  return (size.minTimeMs ?? size.timeMs) <= maxTimeMs;
}

export function hasGpus(node: ClusterNode): boolean {
  return Object.keys(node.gpus).length > 0;
}

export function countGpus(node: ClusterNode, lane: Lane, measure: keyof Capacity): number {
  return gpusFor(node, lane).reduce((sum, gpus) => sum + gpus[measure], 0);
}

/** A lane without a GPU type takes any. */
export function gpusFor({ gpus }: ClusterNode, { gpuType }: Lane): Capacity[] {
  if (gpuType === undefined) return Object.values(gpus);
  const ofType = Object.hasOwn(gpus, gpuType) ? gpus[gpuType] : undefined;
  return ofType ? [ofType] : [];
}

/** A node is listed once for each of its partitions. */
export function onePerNode(rows: readonly ClusterNode[]): ClusterNode[] {
  const names = new Set<string>();
  return rows.filter(({ name }) => !names.has(name) && names.add(name));
}
