import { statSync } from "node:fs";
import type { CursorWorker } from "../spec/types.ts";
import { unlessAbsent } from "../system/files.ts";
import { askCursor } from "./cli.ts";

/** `env` is the worker's own, with its envFile: see `workerEnvironment`. */
export async function hasCredentials(
  program: string,
  cursor: CursorWorker,
  env: NodeJS.ProcessEnv,
): Promise<boolean> {
  return givenCredentials(cursor, env) ?? (await isLoggedIn(program, env));
}

/** Undefined where the worker is given none, and so relies on the stored login. */
export function givenCredentials(cursor: CursorWorker, env: NodeJS.ProcessEnv): boolean | undefined {
  const { authTokenFile } = cursor;
  if (authTokenFile !== undefined) return Boolean(unlessAbsent(() => statSync(authTokenFile))?.size);
  return env.CURSOR_API_KEY ? true : undefined;
}

/**
 * The login may be in a keyring, so only the CLI can tell, and it exits 0 either way.
 * Only a plain no counts: where it cannot say, the worker is started, and finds out.
 */
export async function isLoggedIn(
  program: string,
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<boolean> {
  const { stdout, stderr } = await askCursor(program, ["status", "--format", "json"], env, signal);
  return !/"isAuthenticated"\s*:\s*false|\bnot (logged in|authenticated)\b/i.test(`${stdout}\n${stderr}`);
}
