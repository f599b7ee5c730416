import { join } from "node:path";
import { replaceFile } from "../state/json.ts";
import { SECOND } from "../system/clock.ts";
import { UserError } from "../system/errors.ts";
import { run } from "../system/run.ts";
import { quote } from "../tmux/launch-file.ts";

const MKFIFO_TIMEOUT_MS = 10 * SECOND;

/** Replaced whole, because a shell may be reading the last one. */
export function installScript(runFolder: string, name: string, text: string): string {
  const file = join(runFolder, name);
  replaceFile(file, text);
  return file;
}

export function assignments(variables: Record<string, string>): string {
  return Object.entries(variables)
    .map(([name, value]) => `${name}=${quote(value)}`)
    .join(" ");
}

export async function makeFifos(files: string[]): Promise<void> {
  const options = { timeoutMs: MKFIFO_TIMEOUT_MS, env: { PATH: "/usr/bin:/bin" } };
  const { outcome, stderr } = await run("mkfifo", ["-m", "600", "--", ...files], options);
  if (outcome !== "ok")
    throw new UserError(`mkfifo could not make a pipe: ${stderr.split("\n")[0] || outcome}`);
}
