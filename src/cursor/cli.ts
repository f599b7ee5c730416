import { join } from "node:path";
import { join as shellJoin } from "shlex";
import type { Argv } from "../spec/types.ts";
import { homeFolder } from "../state/paths.ts";
import { SECOND } from "../system/clock.ts";
import { type RunResult, run } from "../system/run.ts";
import { which } from "../system/which.ts";

/** The CLI is a large Node program, often read from a network file system. */
const ANSWER_LIMIT_MS = 30 * SECOND;

export interface CursorCli {
  /** The full path, with links left in: the CLI updates itself by moving one. */
  program: string;
  /** How `worker --help` went. */
  help: RunResult;
}

/** Looks on PATH and in ~/.local/bin, and passes over the other programs that are named `agent`. */
export async function findCursor(
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<CursorCli | undefined> {
  for (const program of candidates(env)) {
    const help = await askCursor(program, ["worker", "--help"], env, signal);
    if (program.endsWith("/cursor-agent") || /\bCursor\b|--worker-dir/.test(help.stdout))
      return { program, help };
  }
  return undefined;
}

/** Runs nothing. */
export function candidates(env: NodeJS.ProcessEnv): string[] {
  const folders = [...(env.PATH ?? "").split(":"), join(homeFolder(env), ".local/bin")].filter((folder) =>
    folder.startsWith("/"),
  );
  const found = ["cursor-agent", "agent"].flatMap((name) =>
    folders.flatMap((PATH) => which(name, { PATH }) ?? []),
  );
  return [...new Set(found)];
}

export function askCursor(program: string, args: string[], env: NodeJS.ProcessEnv, signal?: AbortSignal) {
  return run(program, args, { env, signal, cwd: "/", timeoutMs: ANSWER_LIMIT_MS });
}

/** Prints a URL to open elsewhere, as a cluster has no browser, and waits. */
export function loginArgv(program: string): Argv {
  return ["env", "NO_OPEN_BROWSER=1", program, "login"];
}

export function loginCommand(program: string): string {
  return shellJoin(loginArgv(program));
}
