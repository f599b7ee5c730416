import { closeSync, openSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { MINUTE } from "../system/clock.ts";
import { listIfPresent } from "../system/files.ts";
import { makePrivateFolder } from "./json.ts";

/** A killed `exec` leaves its notice behind. It keeps the job for no longer than this. */
const NOTICE_LASTS_MS = MINUTE;

/**
 * Gives notice that a step is about to start in a job, and returns the function that withdraws it. `exec` does
 * this before its last look at the status, and the loop looks for notices before it looks for steps. So either
 * `exec` sees that the job is being let go, or the loop sees the notice or the step.
 */
export function noteStarting(stateFolder: string, jobId: string): () => void {
  const folder = join(stateFolder, "starting");
  const file = join(folder, `${jobId}-${Date.now()}-${process.pid}`);
  try {
    makePrivateFolder(folder);
    closeSync(openSync(file, "w", 0o600));
  } catch {
    // A full disk must not keep a command from running.
  }
  return () => remove(file);
}

export function isStarting(stateFolder: string, jobId: string): boolean {
  const folder = join(stateFolder, "starting");
  let found = false;
  for (const name of listIfPresent(folder)) {
    const [job, at] = name.split("-");
    if (Math.abs(Date.now() - Number(at)) < NOTICE_LASTS_MS) found ||= job === jobId;
    else remove(join(folder, name));
  }
  return found;
}

function remove(file: string): void {
  try {
    unlinkSync(file);
  } catch {
    // It is gone already, or will lapse.
  }
}
