import { type Command, Option } from "commander";
import { action, examples } from "../define.ts";

/** `reconcile` with no command's name. */
export function definePass(program: Command): void {
  program
    .usage("[options] [command]")
    .argument("[command]")
    .option("--wait", "go on until all is ready")
    .option("--timeout <duration>", "with --wait: give up after this long")
    .addOption(new Option("-w, --watch", "keep the fleet so, until Ctrl-C").conflicts(["wait", "timeout"]))
    .option("-d, --detach", "with --watch: run in tmux, restarted if it dies")
    .option("--takeover", "bring workers on other login nodes to this one")
    .option("--moved", "the fleet's spec file has moved to this place")
    .addOption(new Option("--supervised <role>").choices(["watcher", "tender"]).hideHelp())
    .allowExcessArguments()
    .addHelpText(
      "after",
      examples(
        "reconcile init               write a spec that fits this cluster",
        "reconcile                    one pass toward the spec",
        "reconcile --watch --detach   keep it so",
        "reconcile exec -- make test  run a command in the allocation",
      ),
    )
    .hook("preSubcommand", (_, command) => {
      const stray = program.options.find(
        (option) => option.long !== "--file" && option.attributeName() in program.opts(),
      );
      if (stray)
        program.error(`error: put '${stray.long}' after '${command.name()}', if that command takes it`);
    })
    .action(async function () {
      const [word] = this.args;
      // Before the libraries load, which is when the heap first grows.
      if (this.opts().watch && !this.opts().detach) (await import("../small-heap.ts")).keepHeapSmall();
      if (word === undefined) return action(() => import("../commands/pass.ts")).call(this);
      const { closest } = await import("../../spec/suggest.ts");
      const meant = /\.ya?ml$/.test(word)
        ? `-f ${word}`
        : closest(
            word,
            this.commands.map((one) => one.name()),
          );
      this.error(
        `error: unknown command '${word}'\n${meant ? `(Did you mean ${meant}?)` : "See reconcile --help."}`,
      );
    });
}
