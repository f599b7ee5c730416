import { type Command, Option } from "commander";
import { EXIT } from "../../system/errors.ts";
import { action, examples } from "../define.ts";
import { failAsExec } from "../finish.ts";

const NEEDS = ["--needs <duration>", "wait for a job that has this much time left"] as const;
const TIMEOUT = ["--timeout <duration>", "stop waiting for a job after this long"] as const;
const NAME = ["[name]", "an allocation (default: the only one)"] as const;

export function defineRunning(program: Command): void {
  program.commandsGroup("Run commands:");
  defineExec(program);
  program
    .command("jobid")
    .description("print an allocation's job id, acquiring a job where needed")
    .argument(...NAME)
    .option(...NEEDS)
    .option(...TIMEOUT)
    .addHelpText("after", examples('srun --overlap --jobid="$(reconcile jobid)" hostname'))
    .action(action(() => import("../commands/jobid.ts")));
  program
    .command("lanes")
    .description("rank the places where an allocation's job could run, and say why")
    .argument(...NAME)
    .option("--json", "print the ranking as JSON, best first")
    .addHelpText("after", examples("reconcile lanes", "reconcile lanes build --json"))
    .action(action(() => import("../commands/lanes.ts")));
}

function defineExec(program: Command): void {
  program
    .command("exec")
    .description("run a command in an allocation, acquiring a job where needed")
    .usage("[options] -- command...")
    .argument("[command...]", "a program and its arguments, passed as typed")
    .passThroughOptions()
    .option("-a, --allocation <name>", "the allocation (default: the only one)")
    .option(...NEEDS)
    .option(...TIMEOUT)
    .option("--log", "also write a log, and report the result and the log's path")
    .addOption(new Option("--pty", "give it a terminal; with no command, run your shell").conflicts("log"))
    .option("--standalone", "use a job of its own, released at the end; needs no spec")
    .option("--intent <name>", "standalone: a built-in size, such as cpu-mid")
    .option("--gpus <count>", "standalone: GPUs")
    .option("--gpu-types <list>", "standalone: GPU types in order of preference, with commas")
    .option("--cpus <count>", "standalone: CPUs")
    .option("--memory <size>", "standalone: memory, such as 64G")
    .option("--time <limit>", "standalone: the time limit")
    .option("--partition <name>", "standalone: Slurm's partition")
    .option("--account <name>", "standalone: Slurm's account")
    .option("--qos <name>", "standalone: Slurm's QOS")
    .option("--constraint <features>", "standalone: Slurm's constraint")
    .addHelpText(
      "after",
      `\nThe exit code is the command's own, or 125 where exec itself failed.\n${examples(
        "reconcile exec -- make test",
        "reconcile exec --needs 2h --log -- python train.py",
        "reconcile exec --pty",
        "reconcile exec --standalone --gpus 1 --time 20m -- rocminfo",
      )}`,
    )
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.done : EXIT.execFailed))
    .action(function () {
      return action(() => import("../commands/exec.ts"))
        .call(this)
        .catch(failAsExec);
    });
}
