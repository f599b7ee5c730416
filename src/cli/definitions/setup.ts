import { Argument, type Command, Option } from "commander";
import { action, examples } from "../define.ts";

export function defineSetup(program: Command): void {
  program.commandsGroup("Set up:");
  program
    .command("init")
    .description("write a spec that fits this cluster")
    .option("--cpu", "ask for no GPU")
    .option("--from <folder>", "import the old scripts' repos/*.sh profiles from here")
    .option("--print", "print the spec, and write nothing")
    .addHelpText(
      "after",
      examples("reconcile init", "reconcile init --cpu -f ~/.config/reconcile/reconcile.yaml"),
    )
    .action(action(() => import("../commands/init.ts")));
  program
    .command("doctor")
    .description("check this machine, the cluster and the spec")
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      `\nIt exits 1 where it finds a problem. Warnings do not count.\n${examples("reconcile doctor", "reconcile doctor -f other.yaml")}`,
    )
    .action(action(() => import("../commands/doctor.ts")));
  defineService(program);
  program
    .command("skill")
    .description("teach Cursor and Claude Code to use `reconcile exec`")
    .addArgument(
      new Argument("<action>", "write the skill, and back up one that it replaces").choices(["install"]),
    )
    .addOption(new Option("--for <agent>", "only this agent").choices(["cursor", "claude"]))
    .option("--print", "print the skill, and write nothing")
    .addHelpText("after", examples("reconcile skill install", "reconcile skill install --for claude"))
    .showHelpAfterError()
    .action(action(() => import("../commands/skill.ts")));
  program
    .command("schema")
    .description("print the spec's JSON Schema, for editors")
    .addHelpText("after", examples("reconcile schema > reconcile.schema.json"))
    .action(action(() => import("../commands/schema.ts")));
  program
    .command("completion")
    .description("print a script for Tab completion")
    .addArgument(new Argument("[shell]", "$SHELL if left out").choices(["bash", "zsh", "fish"]))
    .addHelpText(
      "after",
      examples(
        'eval "$(reconcile completion bash)"   in ~/.bashrc',
        'eval "$(reconcile completion zsh)"    in ~/.zshrc, after compinit',
        "reconcile completion fish > ~/.config/fish/completions/reconcile.fish",
      ),
    )
    .action(action(() => import("../commands/completion.ts")));
  program
    .command("__complete", { hidden: true })
    .argument("[words...]")
    .action(action(async () => ({ run: (await import("../commands/completion.ts")).suggester(program) })));
}

function defineService(program: Command): void {
  const load = () => import("../commands/service.ts");
  const service = program
    .command("service")
    .description("bring the watcher back after a reboot or logout")
    .addHelpText("after", examples("reconcile service install", "reconcile service uninstall"));
  service
    .command("install")
    .description("install the service on this host, and start it")
    .addOption(new Option("--via <way>", "left out: systemd, else cron").choices(["systemd", "cron", "job"]))
    .option("--partition <name>", "job: Slurm's partition (default: one without GPUs)")
    .option("--account <name>", "job: Slurm's account")
    .option("--qos <name>", "job: Slurm's QOS")
    .option("--cpus <count>", "job: CPUs for the watcher and its workers (default: 1)")
    .option("--memory <size>", "job: their memory (default: 2G)")
    .option("--time <limit>", "job: of each job (default: 7d, or the most allowed)")
    .addHelpText(
      "after",
      examples(
        "reconcile service install --via cron",
        "reconcile service install --via job --partition service",
      ),
    )
    .action(action(async () => ({ run: (await load()).install })));
  service
    .command("uninstall")
    .description("remove the service from every login node")
    .option("--here", "only from this one")
    .addHelpText("after", examples("reconcile service uninstall --here"))
    .action(action(async () => ({ run: (await load()).uninstall })));
  service.command("keep", { hidden: true }).action(action(async () => ({ run: (await load()).keep })));
  for (const command of service.commands) command.option("-f, --file <file>", "the spec");
}
