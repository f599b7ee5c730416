import type { Lane, Size } from "../spec/types.ts";
import { SECOND } from "../system/clock.ts";
import { type Call, failureOf } from "./call.ts";
import { requestArgs } from "./request.ts";
import { classifySubmitError } from "./submit-errors.ts";
import { parseTime } from "./time.ts";
import type { Estimate } from "./types.ts";

/** A request waits for its estimates, and can do without them. */
const ESTIMATE_TIMEOUT_MS = 10 * SECOND;

/** Asks `sbatch --test-only`, which queues nothing. */
export async function estimateStart(
  call: Call,
  size: Size,
  lane: Lane,
  env: NodeJS.ProcessEnv,
): Promise<Estimate> {
  const args = [
    "--test-only",
    "--job-name=reconcile-estimate",
    "--wrap=true",
    ...requestArgs(size, lane, env),
  ];
  const result = await call("sbatch", args, { timeoutMs: ESTIMATE_TIMEOUT_MS });
  const [, time = ""] = /\bJob \d+ to start at (\S+)/.exec(`${result.stderr}\n${result.stdout}`) ?? [];
  const at = parseTime(time);
  if (at !== undefined) return { outcome: "starts", at };
  if (result.outcome === "ok") return { outcome: "none", message: "sbatch --test-only named no start time." };
  if (result.outcome !== "failed") return { outcome: "none", message: failureOf("sbatch", result).message };

  const { outcome, message } = classifySubmitError(result.stderr);
  return { outcome: outcome === "refused" ? "refused" : "none", message };
}
