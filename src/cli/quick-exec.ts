// The entry for `exec` as agents type it many times a minute. It is built as one file, without commander.
import { run } from "./commands/exec.ts";
import { failAsExec, finish } from "./finish.ts";
import { type PlainExec, readPlainExec } from "./plain-exec.ts";

const plain = readPlainExec(process.argv.slice(2));
if (plain) finish(exec(plain).catch(failAsExec));
else void import("./main.ts");

async function exec({ file, allocation, words }: PlainExec): Promise<void> {
  process.exitCode = (await run({ env: process.env, cwd: process.cwd(), file }, { allocation }, words)) ?? 0;
}
