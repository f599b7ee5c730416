import type { Report } from "./problems.ts";

const OURS = "reconcile sets it, to find and tend the job. Remove it.";
const NO_JOB = "it would not leave one job that can start and be tended. Remove it.";

/** Long name, short letter, and why not. */
const SLURM_OPTIONS: [string, string, string][] = [
  ["job-name", "J", "the allocation's name is the job's name. Rename the allocation instead."],
  ["time", "t", "renewal is planned from the time field. Set that instead."],
  ["time-min", "", "it has a field of its own. Set minTime instead."],
  ["comment", "", OURS],
  ["chdir", "D", OURS],
  ["no-shell", "", OURS],
  ["parsable", "", OURS],
  ["wrap", "", OURS],
  ["quiet", "Q", "it hides the job's id. Remove it."],
  ["clusters", "M", "a job on another cluster could not be seen. Run reconcile on that cluster."],
  ["uid", "", "another user's job could not be seen. Run reconcile as that user."],
  ["wait", "W", NO_JOB],
  ["array", "a", NO_JOB],
  ["hold", "H", NO_JOB],
  ["immediate", "I", NO_JOB],
  ["test-only", "", NO_JOB],
  ["help", "h", NO_JOB],
  ["usage", "", NO_JOB],
  ["version", "V", NO_JOB],
];

export const NO_POOL = "it would join a shared pool, and these workers are yours alone. Remove it.";
const CURSOR_OURS = "reconcile sets it for each replica. Remove it.";
const IN_PS = "other users could read it in ps. Put CURSOR_API_KEY in envFile, or set authTokenFile.";

const CURSOR_OPTIONS = new Map([
  ["--pool", NO_POOL],
  ["--pool-name", NO_POOL],
  ["--single-use", NO_POOL],
  ["--api-key", IN_PS],
  ["--auth-token", IN_PS],
  ["--name", "it has a field of its own. Set cursor.name instead."],
  ["--auth-token-file", "it has a field of its own. Set cursor.authTokenFile instead."],
  ["--worker-dir", "it has a field of its own. Set dir instead."],
  ["--data-dir", CURSOR_OURS],
  ["--management-addr", CURSOR_OURS],
  ["--idle-release-timeout", CURSOR_OURS],
]);

export function checkSlurmArgs(args: readonly string[], report: Report): void {
  args.forEach((arg, index) => {
    const problem = slurmArgProblem(arg, args[index - 1] ?? "");
    if (problem !== undefined) report([index], problem);
  });
}

export function checkCursorArgs(args: readonly string[], report: Report): void {
  args.forEach((arg, index) => {
    const [option = ""] = arg.trim().split(/[=\s]/, 1);
    const why = CURSOR_OPTIONS.get(option);
    if (why !== undefined) report([index], `${option} is not allowed: ${why}`);
  });
}

function slurmArgProblem(arg: string, previous: string): string | undefined {
  // Slurm takes any unambiguous start of a long option, and short ones run together, as in -vH.
  const long = /^--([^=\s]+)/.exec(arg)?.[1];
  const short = /^-[vOs]*([A-Za-z])/.exec(arg)?.[1];
  const reserved = SLURM_OPTIONS.find(([name, letter]) => (long ? name.startsWith(long) : letter === short));
  if (reserved) return `${long ? "" : `-${short} or `}--${reserved[0]} is not allowed: ${reserved[2]}`;
  if (/^-[^=\s]*\s/.test(arg)) return "An option and its value are in one item. Write it as --option=value.";
  if (long ?? short) return undefined;
  const isValue = /^(--[^=]+|-[A-Za-z])$/.test(previous) && arg !== "--" && arg !== ":";
  return isValue
    ? undefined
    : "Slurm would run this as a command. Write --option=value, in quotes if it holds a comma.";
}
