import { execa } from "execa";
import { signalProcess } from "./signal.ts";

export interface RunOptions {
  timeoutMs: number;
  /** The whole environment; nothing is inherited beside it. */
  env: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string;
  signal?: AbortSignal;
}

export interface RunResult {
  /** `missing`: it never started. `killed`: by the time limit, the abort signal or someone else. */
  outcome: "ok" | "failed" | "missing" | "killed";
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
}

/**
 * Runs a program to its end and never throws. It gets a process group of its own, and the time limit kills
 * that group: a site's wrapper script leaves children that would hold the pipes open.
 */
export async function run(program: string, args: readonly string[], options: RunOptions): Promise<RunResult> {
  const { timeoutMs, env, cwd, input, signal } = options;
  const child = execa(program, args, {
    env,
    cwd,
    input,
    stdin: input === undefined ? "ignore" : "pipe",
    extendEnv: false,
    detached: true,
    reject: false,
  });
  let killed = false;
  const kill = () => {
    killed = true;
    if (child.pid !== undefined) signalProcess(-child.pid, "SIGKILL");
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  const timer = setTimeout(kill, timeoutMs);
  signal?.addEventListener("abort", kill);
  if (signal?.aborted) kill();
  const { exitCode, stdout, stderr, isTerminated } = await child;
  clearTimeout(timer);
  signal?.removeEventListener("abort", kill);

  const result = { exitCode, stdout: stdout ?? "", stderr: stderr ?? "" };
  if (child.pid === undefined) return { ...result, outcome: "missing" };
  if (killed || isTerminated) return { ...result, outcome: "killed" };
  return { ...result, outcome: exitCode === 0 ? "ok" : "failed" };
}
