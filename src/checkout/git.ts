import { causeOf } from "../launch/failure.ts";
import { MINUTE } from "../system/clock.ts";
import { run } from "../system/run.ts";
import { unattended } from "./git-environment.ts";
import type { Remote } from "./remote.ts";

/** `git status` in a large checkout on a cold network file system takes this order of time. */
const LOCAL_LIMIT_MS = 2 * MINUTE;

/** Housekeeping would go on in the background, and hold the pipes open. */
const NO_HOUSEKEEPING = ["-c", "gc.auto=0", "-c", "maintenance.auto=false"];

export interface GitCall {
  /** The program's full path. */
  git: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  remote?: Remote;
  timeoutMs?: number;
}

/** `text` is what git printed or, where it failed, why. */
export async function git(args: string[], call: GitCall): Promise<{ ok: boolean; text: string }> {
  const { cwd, signal, remote, timeoutMs = LOCAL_LIMIT_MS } = call;
  const env = { ...unattended(call.env), ...remote?.env, GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C" };
  const options = [...NO_HOUSEKEEPING, ...(remote?.options ?? [])];
  const result = await run(call.git, [...options, ...args], { cwd, env, signal, timeoutMs });
  signal?.throwIfAborted();
  const ok = result.outcome === "ok";
  return { ok, text: ok ? result.stdout : causeOf(result, env) };
}
