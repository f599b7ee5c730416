import { join, quote } from "shlex";
import { srunIn, workerStepName } from "../slurm/step.ts";
import type { Argv } from "../spec/types.ts";
import type { Seat } from "./types.ts";

export interface Task {
  fleet: string;
  replica: string;
  argv: Argv;
  folder: string;
}

/** srun's arguments for running a worker in its seat. The environment travels with srun's own. */
export function stepArguments({ fleet, replica, argv, folder }: Task, seat: Seat): string[] {
  const [, ...options] = srunIn({ ...seat, name: workerStepName(fleet, replica) });
  // Left to itself, srun splits a command at a lone `:`, runs it in /tmp where the node lacks the folder,
  // and exits 2 where it lacks the program.
  const script = `cd ${quote(folder)} || exit 127; export ${quote(stepVariable(fleet, replica))}; exec ${join(argv)}`;
  return [...options, "--export=ALL", "--quiet", "--pty", "/bin/sh", "-c", script];
}

/** Tells a worker's processes on the node from all others there. */
export function stepVariable(fleet: string, replica: string): string {
  return `RECONCILE_STEP=${workerStepName(fleet, replica)}`;
}
