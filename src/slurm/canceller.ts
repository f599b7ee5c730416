import { SECOND } from "../system/clock.ts";
import type { Call } from "./call.ts";
import type { Canceller } from "./types.ts";

/** A replacement may be waiting on the answer. */
const SACCT_TIMEOUT_MS = 10 * SECOND;

/** Only accounting knows who cancelled a job. */
export async function findCanceller(call: Call, jobId: string): Promise<Canceller> {
  const args = [`--jobs=${jobId}`, "--allocations", "--noheader", "--parsable2", "--format=JobIDRaw,State"];
  const { outcome, stdout, stderr } = await call("sacct", args, { timeoutMs: SACCT_TIMEOUT_MS });
  if (outcome !== "ok" || stderr.includes("accounting storage is disabled")) return { by: "unknown" };

  const row = stdout.split("\n").findLast((line) => line.startsWith(`${jobId}|`));
  const state = row?.slice(jobId.length + 1);
  if (state === undefined || /^(PENDING|RUNNING|SUSPENDED|REQUEUED|RESIZING)/.test(state))
    return { by: "notYet" };
  const uid = /^CANCELLED by (\d+)/.exec(state)?.[1];
  if (uid === undefined) return { by: "unknown" };
  if (Number(uid) === process.getuid?.()) return { by: "us" };
  const name = await call("id", ["-un", uid], { timeoutMs: SACCT_TIMEOUT_MS });
  return { by: "other", user: name.outcome === "ok" ? name.stdout : `uid ${uid}` };
}
