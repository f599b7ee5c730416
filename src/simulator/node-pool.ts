import { allowsTime, gpusFor, hasRoom, inLane, onePerNode } from "../lanes/fit.ts";
import type { Capacity, ClusterNode, JobRequest } from "../slurm/types.ts";

export type Shape = Pick<JobRequest, "size" | "lane" | "avoid">;

/** What a job gets for each CPU where it names no memory. */
const DEFAULT_MB_PER_CPU = 1024;

/** The nodes, and what is left of them. A node has one row for each of its partitions. */
export class NodePool {
  readonly rows: ClusterNode[];

  constructor(rows: readonly ClusterNode[]) {
    this.rows = rows.map(copyNode);
  }

  /** The rows that could run it on an empty cluster. */
  candidates({ size, lane, avoid }: Shape): ClusterNode[] {
    const belongs = inLane(lane);
    return this.rows.filter(
      (row) => belongs(row) && !avoid.includes(row.name) && hasRoom(row, size, lane, "total"),
    );
  }

  /** Slurm's words for a request that it would not even queue. */
  refusal(shape: Shape): string | undefined {
    const partitions = shape.lane.partition?.split(",") ?? [];
    if (partitions.some((name) => !this.rows.some((row) => row.partition === name))) {
      return "Invalid partition name specified";
    }
    return onePerNode(this.candidates(shape)).length < shape.size.nodes
      ? "Requested node configuration is not available"
      : undefined;
  }

  withRoom(rows: readonly ClusterNode[], { size, lane }: Shape): ClusterNode[] {
    return onePerNode(
      rows.filter((row) => row.usable && allowsTime(row, size) && hasRoom(row, size, lane, "free")),
    );
  }

  /** Returns a function that gives it all back. */
  take(names: readonly string[], { size, lane }: Shape): () => void {
    const taken: [Capacity, number][] = [];
    const cpus = size.cpus ?? 1;
    for (const row of this.rows.filter(({ name }) => names.includes(name))) {
      taken.push([row.cpus, cpus], [row.memoryMb, size.memoryMb ?? cpus * DEFAULT_MB_PER_CPU]);
      let wanted = size.gpus;
      for (const gpus of gpusFor(row, lane)) {
        const count = Math.min(wanted, gpus.free);
        taken.push([gpus, count]);
        wanted -= count;
      }
    }
    for (const [capacity, count] of taken) capacity.free -= count;
    return () => {
      for (const [capacity, count] of taken.splice(0)) capacity.free += count;
    };
  }
}

export function copyNode(node: ClusterNode): ClusterNode {
  const gpus = Object.fromEntries(Object.entries(node.gpus).map(([type, count]) => [type, { ...count }]));
  return { ...node, cpus: { ...node.cpus }, memoryMb: { ...node.memoryMb }, gpus };
}
