import { SlurmError } from "../../slurm/error.ts";
import { HOUR } from "../../system/clock.ts";
import { chooseRequest, type Wish } from "../site/choose.ts";
import { lookAtCluster } from "../site/cluster.ts";
import { amountsOf, inWords } from "../site/limits.ts";
import type { Draft } from "./render.ts";

/** Enough for a build or a test run, and small enough to start soon. */
const WITH_GPU: Wish = { gpus: 1, cpus: 8, memoryMb: 64 * 1024, timeMs: 4 * HOUR };
const WITHOUT_GPU: Wish = { gpus: 0, cpus: 8, memoryMb: 16 * 1024, timeMs: 4 * HOUR };

/** What the old scripts ask for. */
const AS_BEFORE: Wish = {
  gpus: 1,
  cpus: 32,
  memoryMb: 1024 ** 2,
  timeMs: 12 * HOUR,
  gpuTypes: [
    "gfx942-mi300x",
    "gfx942-mi308x",
    "gfx942-mi300a",
    "gfx942-mi325x",
    "gfx950-mi350x",
    "gfx950-mi355x",
  ],
};

/** For a cluster that could not be seen: almost any takes it. */
const GUESS = { size: { nodes: 1, gpus: 0, cpus: 2, memoryMb: 4096, timeMs: HOUR }, place: {}, gpuTypes: [] };

type Proposal = Pick<Draft, "offer" | "partitions" | "accounts"> & { notes: string[] };

/** An allocation for this cluster, with a GPU where the user may have one. */
export async function proposeAllocation(
  env: NodeJS.ProcessEnv,
  { cpuOnly, movingOver }: { cpuOnly: boolean; movingOver: boolean },
): Promise<Proposal> {
  const cluster = await lookAtCluster(env);
  if (cluster instanceof SlurmError) {
    const notes = [
      `The cluster could not be seen, so the allocation is a small guess without a GPU. ${cluster.message}`,
    ];
    return { offer: GUESS, partitions: [], accounts: [], notes };
  }
  const withGpu = cpuOnly ? undefined : await chooseRequest(cluster, movingOver ? AS_BEFORE : WITH_GPU, env);
  const without = withGpu && !withGpu.doubt ? undefined : await chooseRequest(cluster, WITHOUT_GPU, env);
  const choice = (without && !without.doubt ? without : (withGpu ?? without)) ?? {
    ...GUESS,
    doubt: "your limits allow no job in any partition",
  };

  const amounts = amountsOf(choice.size);
  const size = ["gres/gpu", "cpu", "mem"]
    .flatMap((name) => (amounts[name] ? inWords(name, amounts[name]) : []))
    .join(", ");
  const request = `${size} for ${inWords("time", choice.size.timeMs)}${"partition" in choice.place ? ` in partition ${choice.place.partition}` : ""}`;
  return {
    offer: choice,
    partitions: [...new Set(cluster.nodes.map((node) => node.partition))],
    accounts: [...new Set(cluster.policy.associations.map((one) => one.account))],
    notes: [
      ...(withGpu && choice !== withGpu
        ? [`It has no GPU, since Slurm did not accept a job with one: ${withGpu.doubt}`]
        : []),
      choice.doubt ? `Slurm has not accepted ${request}: ${choice.doubt}` : `Slurm accepts it: ${request}.`,
    ],
  };
}
