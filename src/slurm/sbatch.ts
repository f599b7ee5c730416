import { type Call, failureOf } from "./call.ts";
import script from "./hold.sh?raw";
import { classifySubmitError } from "./submit-errors.ts";
import type { Submission } from "./types.ts";

/** A site's wrapper may drop `--parsable`, and print a banner around the id. */
const JOB_ID = /^(?:(\d+)(?:;\S+)?|Submitted batch job (\d+)(?: on cluster \S+)?)\s*$/gm;

export async function submitBatch(call: Call, args: readonly string[], cwd: string): Promise<Submission> {
  const result = await call("sbatch", ["--parsable", "--output=/dev/null", ...args], { cwd, input: script });
  const match = [...result.stdout.matchAll(JOB_ID)].at(-1);
  const jobId = match?.[1] ?? match?.[2];
  if (result.outcome === "ok" && jobId !== undefined) return { outcome: "accepted", jobId };
  if (result.outcome === "missing")
    return { outcome: "refused", message: failureOf("sbatch", result).message };
  if (result.outcome === "killed")
    return { outcome: "unclear", message: failureOf("sbatch", result).message };
  const failure = classifySubmitError(result.stderr || result.stdout);
  return result.outcome === "ok" || jobId !== undefined ? { ...failure, outcome: "unclear" } : failure;
}
