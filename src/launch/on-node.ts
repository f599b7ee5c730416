import { join } from "shlex";
import { srunIn, workerStepName } from "../slurm/step.ts";
import type { Argv, Fleet } from "../spec/types.ts";
import { withoutComments } from "../system/script.ts";
import onNode from "./on-node.sh?raw";
import type { Seat } from "./types.ts";

const SCRIPT = withoutComments(onNode);

export interface Task {
  fleet: Fleet;
  replica: string;
  argv: Argv;
  folder: string;
}

/** srun's arguments for running a worker in its seat. The environment travels with srun's own. */
export function stepArguments({ fleet, replica, argv, folder }: Task, seat: Seat): string[] {
  const [, ...options] = srunIn({ ...seat, name: workerStepName(fleet.name, replica) });
  // Left to itself, srun splits a command at a lone `:`, runs it in /tmp where the node lacks the folder,
  // and exits 2 where it lacks the program.
  const script = `set -- ${join([folder, stepVariable(fleet, replica), ...argv])}\n${SCRIPT}`;
  return [...options, "--export=ALL", "--quiet", "--pty", "/bin/sh", "-c", script];
}

/** Tells a worker's processes on the node from all others there. */
function stepVariable(fleet: Fleet, replica: string): string {
  return `RECONCILE_STEP=${replica}@${encodeURI(fleet.file)}`;
}
