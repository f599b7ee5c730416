import type { AllocationStatus, FleetStatus, WorkerStatus } from "../status/types.ts";
import { isAsAsked, type Row } from "../status/verdicts.ts";
import { SECOND } from "../system/clock.ts";
import { span } from "./time.ts";
import { isUntended } from "./tone.ts";

/** The table, or a remark above it, says all that there is to say of these. */
const PLAIN_REASONS = new Set(["Granted", "Started", "Healthy", "Busy", "Paused", "Down", "NoJob"]);

const PLAIN_HEALTH = /^(Running|Its probe passes|It is working on a task)\. ?/;

/** A worker's last line can be a whole progress bar or document. */
const LONGEST_LAST_LINE = 200;

export interface Circumstances {
  status: FleetStatus;
  now: number;
  /** The end of a replica's log. */
  lastWords: (replica: string) => string;
}

/** What stands under a resource's row: why it is so, and what to do. */
export function notesOn(row: Row, circumstances: Circumstances): string[] {
  const { status, now } = circumstances;
  const said =
    row.message === status.stale?.message ||
    (row.reason === "NotStarted" && !("lastError" in row && row.lastError));
  const retryMs = Date.parse(row.retryAt ?? "") - now;
  const retry = retryMs >= SECOND ? ` Next try in ${span(retryMs)}.` : "";
  const [cause, ...output] = row.message.split("\n");
  const notes = [
    ...(said || PLAIN_REASONS.has(row.reason)
      ? []
      : [`${isAsAsked(row) ? "" : `${row.reason}: `}${cause}${retry}`, ...output]),
    ...("worker" in row ? workerNotes(row, circumstances) : allocationNotes(row)),
    row.waiting,
  ];
  return notes.filter((note): note is string => Boolean(note));
}

function allocationNotes({ successor, draining = [], advice, state, message }: AllocationStatus) {
  const leaving = state === "releasing" ? [] : draining.filter(({ steps }) => steps.length === 0);
  return [
    successor && `Next job ${successor.jobId}: ${successor.message}`,
    ...leaving.map(({ jobId }) => `Job ${jobId} is being let go.`),
    !message.includes("minTime") && advice,
  ];
}

function workerNotes(row: WorkerStatus, { lastWords }: Circumstances) {
  if (row.state === "running") {
    // A well worker's message may go on with news of its checkout.
    const news = row.ready && row.message.replace(PLAIN_HEALTH, "");
    return [news, row.lastError && row.restarts > 0 && `Last error: ${row.lastError}`];
  }
  const failed = row.state === "backoff" || (isUntended(row) && row.lastError);
  const last = failed && lastWords(row.name).split("\n").at(-1);
  return [last && `Last output: ${last.slice(0, LONGEST_LAST_LINE)}`];
}
