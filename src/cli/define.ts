import type { Command } from "commander";
import type { Context } from "../session/locate.ts";

/** What a module in `commands/` exports. It returns the exit code, or nothing for 0. */
export type Run<Options = object> = (
  context: Context,
  options: Options,
  args: string[],
) => Promise<number | void>;

/** A command's action. Its module is only loaded when it runs, so no command pays for another's libraries. */
export function action<Options>(load: () => Promise<{ run: Run<Options> }>) {
  return async function (this: Command): Promise<void> {
    const options = this.optsWithGlobals();
    const context = { env: process.env, cwd: process.cwd(), file: options.file };
    const { run } = await load();
    process.exitCode = (await run(context, options as Options, this.args)) ?? 0;
  };
}

/** Help text for `addHelpText("after", …)`. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
