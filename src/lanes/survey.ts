import prettyMs from "pretty-ms";
import type { ClusterNode } from "../slurm/types.ts";
import { formatMemory } from "../spec/memory.ts";
import type { Lane, Size } from "../spec/types.ts";
import { messageOf } from "../system/errors.ts";
import { plural } from "../system/plural.ts";
import { isSimpleConstraint } from "./constraint.ts";
import { allowsTime, countGpus, hasGpus, hasRoom, inLane, onePerNode } from "./fit.ts";

/** What a snapshot of the nodes says of one lane. */
export interface Survey {
  /**
   * `fits` now; is `full` for now; is `closed`, its nodes down or drained; `never` could run the job.
   * `unsure`: only Slurm can tell. `doubtful`: its time limit forbids the job, unless a QOS or the site lifts it.
   */
  finding: "fits" | "full" | "closed" | "never" | "unsure" | "doubtful";
  words: string;
  /** A job without GPUs would take up a node that has some. */
  wastesGpus?: boolean;
}

/** Never throws: an `exclude` that cannot be expanded is for Slurm to refuse. */
export function surveyLane(nodes: readonly ClusterNode[], size: Size, lane: Lane): Survey {
  try {
    return survey(nodes, size, lane);
  } catch (error) {
    return { finding: "unsure", words: `its nodes could not be worked out (${messageOf(error)})` };
  }
}

function survey(nodes: readonly ClusterNode[], size: Size, lane: Lane): Survey {
  if (nodes.length === 0) return { finding: "unsure", words: "the nodes could not be listed" };
  const members = nodes.filter(inLane(lane));
  const bigEnough = members.filter((node) => hasRoom(node, size, lane, "total"));
  if (!enough(bigEnough, size)) return explainNone(nodes, members, size, lane);

  const allowed = bigEnough.filter((node) => allowsTime(node, size));
  if (!enough(allowed, size)) return explainTimeLimit(nodes, bigEnough, size, lane);
  if (lane.reservation) return { finding: "unsure", words: `it uses the reservation ${lane.reservation}` };

  const usable = allowed.filter((node) => node.usable);
  if (!enough(usable, size))
    return { finding: "closed", words: "its partition or nodes are down, drained or reserved" };
  const free = usable.filter((node) => hasRoom(node, size, lane, "free"));
  if (!enough(free, size)) return { finding: "full", words: explainFull(usable, free, size, lane) };
  if (lane.constraint && !isSimpleConstraint(lane.constraint)) {
    return { finding: "unsure", words: "its constraint is one that only Slurm can judge" };
  }

  const count = onePerNode(free).length;
  const withoutGpus = free.filter((node) => !hasGpus(node));
  const wastesGpus = size.gpus === 0 && !enough(withoutGpus, size);
  const words = `${count} ${count === 1 ? "node has" : "nodes have"} room now`;
  return {
    finding: "fits",
    words: wastesGpus ? `${words}, but it would take up a GPU node` : words,
    wastesGpus,
  };
}

function explainNone(all: readonly ClusterNode[], members: ClusterNode[], size: Size, lane: Lane): Survey {
  const { partition } = lane;
  if (partition !== undefined && !all.some(inLane({ ...lane, constraint: undefined, exclude: undefined }))) {
    return { finding: "unsure", words: `sinfo lists no partition ${partition}` };
  }
  const place = partition === undefined ? "the default partition" : `partition ${partition}`;
  const narrowed = lane.constraint || lane.exclude ? " that the lane allows" : "";
  const subject = size.nodes === 1 ? "no node" : `fewer than ${size.nodes} nodes`;
  const words = `${subject} in ${place}${narrowed} ${size.nodes === 1 ? "has" : "have"} ${lackOf(members, size, lane, "total")}`;
  return { finding: mayBeRouted(all, size, lane) ? "unsure" : "never", words };
}

/** A site's plugin, or SBATCH_PARTITION, may send a job that names no partition to one that suits it. */
function mayBeRouted(all: readonly ClusterNode[], size: Size, lane: Lane): boolean {
  return (
    lane.partition === undefined &&
    all.some((node) => !node.defaultPartition && allowsTime(node, size) && hasRoom(node, size, lane, "total"))
  );
}

function explainTimeLimit(all: readonly ClusterNode[], nodes: ClusterNode[], size: Size, lane: Lane): Survey {
  const limit = nodes.reduce(
    (most, node) => Math.max(most, allowsTime(node, size) ? 0 : (node.maxTimeMs ?? 0)),
    0,
  );
  const words = `the partition's time limit is ${prettyMs(limit)}; lower ${size.minTimeMs ? "minTime" : "time, or set minTime"}`;
  return { finding: lane.qos || mayBeRouted(all, size, lane) ? "doubtful" : "never", words };
}

function explainFull(usable: ClusterNode[], free: ClusterNode[], size: Size, lane: Lane): string {
  return free.length > 0
    ? `only ${onePerNode(free).length} of the ${size.nodes} nodes needed have room`
    : `no node has ${lackOf(usable, size, lane, "free")} free`;
}

/** The one thing that no node has, or where each is there somewhere, all of them. */
function lackOf(nodes: ClusterNode[], size: Size, lane: Lane, measure: "total" | "free"): string {
  const { gpus, cpus = 1, memoryMb = 0 } = size;
  const needs = [
    {
      count: gpus,
      words: plural(gpus, lane.gpuType ? `${lane.gpuType} GPU` : "GPU"),
      of: (node: ClusterNode) => countGpus(node, lane, measure),
    },
    { count: cpus, words: plural(cpus, "CPU"), of: (node: ClusterNode) => node.cpus[measure] },
    {
      count: memoryMb,
      words: `${formatMemory(memoryMb)} of memory`,
      of: (node: ClusterNode) => node.memoryMb[measure],
    },
  ].filter(({ count }) => count > 0);
  const missing = needs.find(({ count, of }) => !nodes.some((node) => of(node) >= count));
  return missing?.words ?? needs.map(({ words }) => words).join(" and ");
}

function enough(nodes: readonly ClusterNode[], size: Size): boolean {
  return (size.nodes === 1 ? nodes : onePerNode(nodes)).length >= size.nodes;
}
