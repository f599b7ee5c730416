const SLURM_VARIABLE = /^(SLURM|SLURMD|SQUEUE|SINFO|SACCT|SCANCEL|SCONTROL|SALLOC|SBATCH|SRUN)_/;

/**
 * How to reach the cluster, and the defaults that sites tell their users to export.
 * Not SLURM_JWT: every command would sign in with that token, which expires, and under which srun cannot run.
 */
const KEPT = /^(SLURM_(CONF|CONF_SERVER|SACK_.*)|(SALLOC|SBATCH)_(ACCOUNT|PARTITION|QOS))$/;

/** Drops the variables that would hide jobs from a query, or carry one job's shape into another. */
export function withoutSlurmSettings(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => !SLURM_VARIABLE.test(name) || KEPT.test(name)),
  );
}
