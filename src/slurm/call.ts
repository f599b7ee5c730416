import { SECOND } from "../system/clock.ts";
import { type RunResult, run } from "../system/run.ts";
import { withoutSlurmSettings } from "./environment.ts";
import { SlurmError } from "./error.ts";

export interface CallOptions {
  timeoutMs?: number;
  cwd?: string;
  input?: string;
}

/** Runs one Slurm command to its end, and never throws. */
export type Call = (program: string, args: readonly string[], options?: CallOptions) => Promise<RunResult>;

/** Three times Slurm's default MessageTimeout. Under rate limiting its clients retry silently, without end. */
export const CALL_TIMEOUT_MS = 30 * SECOND;

/** How much of a command's complaint a message quotes. */
const LONGEST_QUOTE = 400;

export function slurmCaller(env: NodeJS.ProcessEnv, timeoutMs = CALL_TIMEOUT_MS): Call {
  const scrubbed = slurmEnvironment(env);
  return (program, args, options) =>
    run(program, args, { ...options, timeoutMs: options?.timeoutMs ?? timeoutMs, env: scrubbed });
}

/** For every Slurm command of our own: times come as epoch seconds, and Cursor's key stays behind. */
export function slurmEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { CURSOR_API_KEY: _, ...rest } = withoutSlurmSettings(env);
  return { ...rest, SLURM_TIME_FORMAT: "%s" };
}

/** A command's stdout. Throws if it failed, or reported an error and still exited 0, as some sites' do. */
export function outputOf(program: string, result: RunResult): string {
  if (result.outcome !== "ok" || errorLines(result.stderr).length > 0) throw failureOf(program, result);
  return result.stdout;
}

export function failureOf(program: string, { outcome, exitCode, stdout, stderr }: RunResult): SlurmError {
  if (outcome === "missing") return new SlurmError(notOnPath(program), "missing");
  if (outcome === "killed") return new SlurmError(`${program} gave no answer in time.`, "unreachable");
  const said = complaintIn(stderr) || complaintIn(stdout) || `exit status ${exitCode}`;
  return new SlurmError(`${program} failed: ${said}`, "unreachable");
}

export function notOnPath(program: string): string {
  return `${program} is not on PATH. Load Slurm's module, or use a login node.`;
}

/** What a command complained of, as one sentence: its errors without the banners, or failing that all it said. */
export function complaintIn(text: string): string {
  const errors = errorLines(text);
  return (errors.length > 0 ? errors : text.split("\n"))
    .map((line) => line.replace(/^s[a-z]+: (error: )?/, "").trim())
    .filter(Boolean)
    .join("; ")
    .slice(-LONGEST_QUOTE)
    .replace(/[^.!?]$/, "$&.");
}

const ERROR_LINE = /\b(error|fatal):|Socket timed out|Unable to contact slurm controller/i;

/** Slurm logs these as errors while it reads its configuration, and then carries on. */
const CONFIG_COMPLAINT = /specified more than once|Ignoring (obsolete|defunct)|is (defunct|deprecated)/i;

export function errorLines(text: string): string[] {
  return text.split("\n").filter((line) => ERROR_LINE.test(line) && !CONFIG_COMPLAINT.test(line));
}
