import type { Argv } from "../spec/types.ts";

export interface StepOptions {
  jobId: string;
  name: string;
  /** The job's CPUs on one node. Left out, the step only looks on: it takes one CPU and no GPU. */
  cpus?: number;
  /** Left out, Slurm chooses. */
  node?: string;
}

/**
 * The start of a command that runs one task in a job, beside any others. More srun options may follow.
 * `--mem=0` is what lets steps share memory before Slurm 22.05.
 */
export function srunIn({ jobId, name, cpus, node }: StepOptions): Argv {
  return [
    "srun",
    `--jobid=${jobId}`,
    `--job-name=${name}`,
    "--overlap",
    "--nodes=1",
    "--ntasks=1",
    "--mem=0",
    ...(cpus === undefined ? ["--cpus-per-task=1", "--gres=none"] : [`--cpus-per-task=${cpus}`]),
    ...(node === undefined ? [] : [`--nodelist=${node}`]),
  ];
}

/** Steps of this name are the loop's own, and are never counted as use. */
export const OWN_STEP = "reconcile-watch";

export function workerStepName(fleet: string, replica: string): string {
  return `reconcile:${fleet}:${replica}`;
}
