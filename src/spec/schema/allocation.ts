import * as z from "zod";
import { listOf, mapping } from "./shapes.ts";
import {
  count,
  durationOr,
  filled,
  flag,
  matching,
  memory,
  oneOf,
  shortestTime,
  slurmWord,
  span,
  timeLimit,
} from "./values.ts";

const gpuType = matching(
  /^\w[\w.+-]*$/,
  "is not one GPU type. Write the type alone, as in [a100, h100], without gpu: or a count.",
);

const laneName = matching(
  /^\w[\w.-]{0,63}$/,
  "cannot name a lane. Use up to 64 letters, digits, dots, - and _.",
);

const size = {
  gpus: count(0).optional().describe("GPUs on each node. 0, the default, asks for none."),
  cpus: count(1).optional().describe("CPUs on each node."),
  memory: memory.optional().describe("Memory on each node, such as 64G."),
  nodes: count(1).optional().describe("Nodes in the job. Default: 1."),
  time: timeLimit.optional().describe("The job's time limit, such as 12h or 12:00:00."),
  minTime: shortestTime.optional().describe("The shortest job to accept, as before a maintenance window."),
};

const placement = {
  gpuTypes: listOf(gpuType).nullish().describe("GPU types in order of preference. Default: any."),
  partition: slurmWord.optional().describe("Slurm's --partition."),
  account: slurmWord.optional().describe("Slurm's --account."),
  qos: slurmWord.optional().describe("Slurm's --qos."),
  constraint: slurmWord.optional().describe("Slurm's --constraint."),
  reservation: slurmWord.optional().describe("Slurm's --reservation."),
  exclude: listOf(slurmWord).nullish().describe("Nodes to avoid, as Slurm node lists."),
  extraArgs: listOf(filled).nullish().describe("More options for salloc or sbatch."),
};

const lane = mapping({
  name: laneName.optional().describe("Shown in status. Default: the lane's partition."),
  paid: flag.optional().describe("A paid lane is used only after paidAfter. Default: false."),
  ...placement,
});

export const intentSchema = mapping(size);

export const allocationSchema = mapping({
  mode: oneOf("always", "on-demand")
    .optional()
    .describe("Hold a job at all times (the default), or only while used."),
  intent: filled.optional().describe("A named size. Fields written here win over it."),
  ...size,
  ...placement,
  holder: oneOf("salloc", "sbatch")
    .optional()
    .describe("The command that asks for the job. Default: salloc."),
  renewBefore: durationOr("auto", "never")
    .optional()
    .describe("How long before the job ends its successor is asked for. Default: auto."),
  releaseAfterIdle: span
    .optional()
    .describe("On demand only: release the job once unused this long. Default: 30m."),
  parkAfterUnused: span
    .optional()
    .describe("Always, with GPUs: stop renewing once unused this long, until asked for. Default: 24h."),
  switchLaneAfter: span
    .optional()
    .describe("A request pending this long may move to a better lane. Default: 10m."),
  paidAfter: span
    .optional()
    .describe("How long to wait on free lanes before using a paid one. Default: never."),
  lanes: z
    .array(lane)
    .nullish()
    .describe("Places where the job may run. Each overrides the placement fields."),
});

export type WrittenAllocation = z.output<typeof allocationSchema>;
export type WrittenLane = z.output<typeof lane>;
