import { Command } from "commander";
import { version } from "../../package.json";
import { EXIT } from "../system/errors.ts";
import { defineControl } from "./definitions/control.ts";
import { defineLooking } from "./definitions/looking.ts";
import { definePass } from "./definitions/pass.ts";
import { defineRunning } from "./definitions/running.ts";
import { defineSetup } from "./definitions/setup.ts";

export function createProgram(): Command {
  const program = new Command("reconcile")
    .description("Keeps Slurm allocations and tmux workers as a YAML file declares them.")
    .version(version)
    .enablePositionalOptions()
    .helpCommand(true)
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.done : EXIT.usage));
  definePass(program);
  defineRunning(program);
  defineLooking(program);
  defineControl(program);
  defineSetup(program);
  for (const command of [program, ...program.commands]) {
    command.option("-f, --file <file>", "the spec (default: $RECONCILE_FILE, else see the manual)");
  }
  return program;
}
