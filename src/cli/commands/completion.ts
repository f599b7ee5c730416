import { basename } from "node:path";
import type { Command } from "commander";
import { complete } from "../../setup/completion/complete.ts";
import bash from "../../setup/completion/reconcile.bash?raw";
import fish from "../../setup/completion/reconcile.fish?raw";
import zsh from "../../setup/completion/reconcile.zsh?raw";
import { EXIT, UserError } from "../../system/errors.ts";
import type { Run } from "../define.ts";
import { print } from "../say.ts";

const SCRIPTS = new Map(Object.entries({ bash, zsh, fish }));

/** `completion SHELL`. */
export const run: Run = async ({ env }, _options, [shell = basename(env.SHELL ?? "")]) => {
  const script = SCRIPTS.get(shell);
  if (script === undefined) throw new UserError("Say which shell: bash, zsh or fish.", EXIT.usage);
  print(script.trimEnd());
};

/** What those scripts call at each Tab, so that a saved one never falls behind the program. */
export function suggester(program: Command): Run {
  return async (context, _options, words) => {
    const found = await complete(program, words, async (kinds, file) =>
      (await import("../../setup/completion/names.ts")).fleetNames({ ...context, file }, kinds),
    );
    print(
      typeof found === "string" ? `:${found}` : found.map((one) => one.filter(Boolean).join("\t")).join("\n"),
    );
  };
}
