import { join, quote } from "shlex";
import { srunIn, workerStepName } from "../slurm/step.ts";
import type { Argv, Fleet, Replica } from "../spec/types.ts";
import type { Seat } from "./types.ts";

/** srun's arguments for running a worker in its seat. The environment travels with srun's own. */
export function stepArguments(
  fleet: Fleet,
  replica: Replica,
  seat: Seat,
  argv: Argv,
  folder: string,
): string[] {
  const [, ...options] = srunIn({ ...seat, name: workerStepName(fleet.name, replica.name) });
  // Left to itself, srun splits a command at a lone `:`, runs it in /tmp where the node lacks the folder,
  // and exits 2 where it lacks the program.
  const script = `cd ${quote(folder)} || exit 127; exec ${join(argv)}`;
  return [...options, "--export=ALL", "--quiet", "--pty", "/bin/sh", "-c", script];
}
