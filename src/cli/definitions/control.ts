import type { Command } from "commander";
import { action, examples } from "../define.ts";

const FORCE = ["--force", "do not wait for running steps or busy agents"] as const;
const TIMEOUT = ["--timeout <duration>", "stop waiting after this long"] as const;
const NAME = ["[name]", "a worker, one of its replicas, or an allocation"] as const;

export function defineControl(program: Command): void {
  program.commandsGroup("Control the fleet:");
  program
    .command("start")
    .description("start a worker or an allocation, and a watcher if none is live")
    .argument(...NAME)
    .option(...TIMEOUT)
    .addHelpText("after", examples("reconcile start indexer"))
    .action(action(() => import("../commands/start.ts")));
  program
    .command("stop")
    .description("stop a worker or an allocation until `start`")
    .argument(...NAME)
    .option(...FORCE)
    .option(...TIMEOUT)
    .addHelpText(
      "after",
      examples("reconcile stop indexer     all its replicas", "reconcile stop indexer-1   only the first"),
    )
    .action(action(() => import("../commands/stop.ts")));
  program
    .command("restart")
    .description("restart a worker, or replace an allocation's job")
    .argument(...NAME)
    .option(...FORCE)
    .option(...TIMEOUT)
    .addHelpText("after", examples("reconcile restart indexer-2"))
    .action(action(() => import("../commands/restart.ts")));
  program
    .command("pause")
    .description("stop the whole fleet until `resume`")
    .option("--until <time>", "resume by itself: a duration, a time of day or a date")
    .option(...FORCE)
    .option(...TIMEOUT)
    .addHelpText("after", examples("reconcile pause --until 08:00", "reconcile pause --until 2d"))
    .action(action(() => import("../commands/pause.ts")));
  program
    .command("resume")
    .description("bring a paused fleet back")
    .action(action(() => import("../commands/resume.ts")));
  program
    .command("down")
    .description("stop the watcher, the workers and the fleet's own jobs")
    .option(...FORCE)
    .option(...TIMEOUT)
    .addHelpText("after", examples("reconcile down --force"))
    .action(action(() => import("../commands/down.ts")));
}
