import type { Lane, Size } from "../spec/types.ts";
import { toMinutes } from "./time.ts";

/** The options that salloc, sbatch and `sbatch --test-only` share. The lane's `extraArgs` come last, and so win. */
export function requestArgs(
  size: Size,
  lane: Lane,
  env: NodeJS.ProcessEnv,
  avoid: readonly string[] = [],
): string[] {
  const options = {
    nodes: size.nodes,
    "ntasks-per-node": 1,
    "cpus-per-task": size.cpus,
    mem: size.memoryMb === undefined ? undefined : `${size.memoryMb}M`,
    gres: size.gpus === 0 ? undefined : ["gpu", lane.gpuType, size.gpus].filter(Boolean).join(":"),
    time: toMinutes(size.timeMs),
    "time-min": size.minTimeMs === undefined ? undefined : toMinutes(size.minTimeMs),
    partition: lane.partition ?? exportedDefault(env, "PARTITION"),
    account: lane.account ?? exportedDefault(env, "ACCOUNT"),
    qos: lane.qos ?? exportedDefault(env, "QOS"),
    constraint: lane.constraint,
    reservation: lane.reservation,
    exclude: [lane.exclude, ...avoid].filter(Boolean).join(","),
  };
  return Object.entries(options)
    .filter(([, value]) => value !== undefined && value !== "")
    .map(([name, value]) => `--${name}=${value}`)
    .concat(lane.extraArgs);
}

/** What sites tell their users to export in place of an option. Either command's variable serves for both. */
export function exportedDefault(
  env: NodeJS.ProcessEnv,
  name: "PARTITION" | "ACCOUNT" | "QOS",
): string | undefined {
  return env[`SALLOC_${name}`] || env[`SBATCH_${name}`] || undefined;
}
