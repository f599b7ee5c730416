import { UserError } from "../system/errors.ts";
import { which } from "../system/which.ts";

const SLURM_COMMANDS = ["srun", "squeue", "salloc"];

/** Decided from PATH each time. Half of Slurm is a fault to report, never a reason to run on a login node. */
export function hasSlurm(env: NodeJS.ProcessEnv): boolean {
  if (which("srun", env)) return true;
  const other = SLURM_COMMANDS.find((program) => which(program, env));
  if (other) throw new UserError(`${other} is on PATH, but srun is not. Load Slurm's module.`);
  return false;
}

export function isInStep(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.SLURM_STEP_ID);
}
