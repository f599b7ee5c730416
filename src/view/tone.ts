import { STEADY_MS } from "../../machines/backoff.ts";
import { isAsAsked, needsPerson, type Row } from "../status/verdicts.ts";
import type { Screen, Style } from "./screen.ts";

/** `wrong`: a person should look. `moving`: not as asked yet. `resting`: not running, on purpose. */
export type Tone = "wrong" | "moving" | "well" | "resting";

export const STYLES: Record<Tone, Style> = { wrong: "red", moving: "yellow", well: "green", resting: "dim" };

const MARKS: Record<Tone, [unicode: string, ascii: string]> = {
  wrong: ["✗", "x"],
  moving: ["!", "!"],
  well: ["✓", "+"],
  resting: ["○", "-"],
};

export function markOf(tone: Tone, { unicode }: Screen): string {
  return MARKS[tone][unicode ? 0 : 1];
}

export function toneOf(row: Row, now: number): Tone {
  if (row.reason === "NotSeenYet") return "moving";
  if (needsPerson(row) || row.state === "backoff" || keepsFailing(row, now)) return "wrong";
  if (!isAsAsked(row)) return "moving";
  return row.ready ? "well" : "resting";
}

/** A worker that keeps crashing runs for moments, and must not look well in them. */
export function keepsFailing(row: Row, now: number): boolean {
  if (!("worker" in row) || row.state !== "running" || (row.failures ?? 0) < 2 || !row.lastError)
    return false;
  return now - Date.parse(row.startedAt ?? "") < STEADY_MS;
}

/** Nothing has tried to bring it up, for want of a watcher or a pass. */
export function isUntended(row: Row): boolean {
  return "worker" in row ? row.reason === "NotStarted" : row.untended === true;
}
