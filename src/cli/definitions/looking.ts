import type { Command } from "commander";
import { action, examples } from "../define.ts";

export function defineLooking(program: Command): void {
  program.commandsGroup("See what is going on:");
  program
    .command("status")
    .alias("ps")
    .description("show whether all is well, and what to do if not")
    .argument("[name]", "only this allocation or worker, with all its replicas")
    .option("--json", "print JSON")
    .option("-w, --watch", "keep it up to date, until Ctrl-C")
    .option("--refresh", "have the watcher look at the queue first")
    .option("-a, --all", "list every replica")
    .addHelpText(
      "after",
      examples(
        "reconcile status --watch",
        "reconcile status indexer",
        "reconcile status --json | jq .workers",
      ),
    )
    .action(action(() => import("../commands/status.ts")));
  program
    .command("logs")
    .description("show a worker's output, or the detached watcher's log")
    .argument("[name...]", "a worker with all its replicas, one replica, or `watcher` (the default)")
    .option("-F, --follow", "go on printing what is added")
    .option("-n, --tail <lines>", "how many lines, or `all` (default: 100, or 10 each of several logs)")
    .option("--no-prefix", "do not start each line with its replica's name")
    .showHelpAfterError("(-F follows a log; -f names the spec file.)")
    .addHelpText(
      "after",
      examples(
        "reconcile logs -F indexer        all its replicas",
        "reconcile logs -n 20 indexer-1   only the first",
      ),
    )
    .action(action(() => import("../commands/logs.ts")));
  program
    .command("events")
    .description("show what has happened, and why")
    .argument("[name]", "only this allocation or worker")
    .option("--json", "print one JSON object a line")
    .option("-F, --follow", "go on printing what happens")
    .option("--alerts", "only what needed a person")
    .option("-n, --tail <events>", "how many, or `all` (default: 40 on a terminal, else all)")
    .addHelpText("after", examples("reconcile events --follow", "reconcile events --alerts indexer"))
    .action(action(() => import("../commands/events.ts")));
  program
    .command("attach")
    .description("open a worker's terminal; Ctrl-b d leaves it running")
    .argument("[name]", "a replica; a worker's name means its first")
    .addHelpText("after", examples("reconcile attach indexer-2"))
    .action(action(() => import("../commands/attach.ts")));
  program
    .command("plan")
    .description("show what a pass would do, and why; change nothing")
    .addHelpText("after", examples("reconcile plan -f specs/cursor-agent.yaml"))
    .action(action(() => import("../commands/plan.ts")));
  program
    .command("validate")
    .description("check the spec, without asking Slurm")
    .addHelpText("after", examples("reconcile validate -f draft.yaml"))
    .action(action(() => import("../commands/validate.ts")));
  program
    .command("demo")
    .description("watch a job and a worker come back; it leaves nothing")
    .option("--simulate", "use the simulated cluster even where a real one answers")
    .addHelpText("after", examples("reconcile demo"))
    .action(action(() => import("../commands/demo.ts")));
}
