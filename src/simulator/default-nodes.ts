import type { ClusterNode } from "../slurm/types.ts";
import { DAY } from "../system/clock.ts";

/** The same cluster that the integration tests start, so that one contract suite fits both. */
export function defaultNodes(): ClusterNode[] {
  return [
    idleNode("n300x", "gpu", "gfx942-mi300x"),
    idleNode("n308x", "gpu", "gfx942-mi308x"),
    idleNode("n355x", "gpu", "gfx950-mi355x"),
    idleNode("ncpu1", "cpu"),
    idleNode("ncpu2", "spare"),
  ];
}

export function idleNode(name: string, partition: string, gpuType?: string): ClusterNode {
  return {
    name,
    partition,
    defaultPartition: partition === "gpu",
    maxTimeMs: 2 * DAY,
    usable: true,
    features: [],
    cpus: { total: 128, free: 128 },
    memoryMb: { total: 3_000_000, free: 3_000_000 },
    gpus: gpuType === undefined ? {} : { [gpuType]: { total: 2, free: 2 } },
  };
}
