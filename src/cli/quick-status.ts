// The entry for `status` as people and prompts type it all day. It is built as one file, without commander.
import { run } from "./commands/status.ts";
import { finish } from "./finish.ts";

const flags = process.argv.slice(3);
if (flags.every((flag) => flag === "--json"))
  finish(run({ env: process.env, cwd: process.cwd() }, { json: flags.length > 0 }, []));
else void import("./main.ts");
