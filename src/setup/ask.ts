import { SECOND } from "../system/clock.ts";
import { type RunResult, run } from "../system/run.ts";

/** A person is waiting. It is Slurm's default MessageTimeout, and far more than any local tool takes. */
export const PATIENCE_MS = 10 * SECOND;

/** Runs one of this machine's own tools, in the language whose words we read. Never throws. */
export function askTool(
  env: NodeJS.ProcessEnv,
  [program, ...args]: [string, ...string[]],
  input?: string,
): Promise<RunResult> {
  return run(program, args, { env: { ...env, LC_ALL: "C" }, timeoutMs: PATIENCE_MS, input });
}

/** Why a tool did not succeed, with no full stop. */
export function complaintOf(program: string, { outcome, stderr, exitCode }: RunResult): string {
  if (outcome === "missing") return `${program} is not on PATH`;
  if (outcome === "killed") return `${program} gave no answer in time`;
  return `${program} failed: ${stderr.trim().split("\n")[0]?.replace(/\.$/, "") || `exit code ${exitCode}`}`;
}
