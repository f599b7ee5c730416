import type { Row } from "../status/verdicts.ts";
import { groupBy } from "./text.ts";
import { type Tone, toneOf } from "./tone.ts";

/** A table of up to this many rows leaves room on one screen for the other, and for what is wrong. */
const MOST_ROWS = 10;

const URGENCY: Tone[] = ["wrong", "moving", "well", "resting"];

export interface Folded<R> {
  /** Each is one row of the table. */
  groups: [R, ...R[]][];
  hidden: R[];
}

/** Where there are many, replicas that are alike share a row, and then only the most urgent rows are kept. */
export function fold<R extends Row>(rows: R[], now: number, all: boolean): Folded<R> {
  if (all || rows.length <= MOST_ROWS) return { groups: rows.map((row) => [row]), hidden: [] };
  const groups = groupBy(rows, (row: Row) =>
    "worker" in row
      ? [
          row.worker,
          row.state,
          row.reason,
          row.host,
          row.lastError,
          Boolean(row.waiting),
          toneOf(row, now),
        ].join()
      : row.name,
  ) as Folded<R>["groups"];
  const urgency = ([row]: [R, ...R[]]) =>
    URGENCY.indexOf(toneOf(row, now)) - (row.waiting || ("lastError" in row && row.lastError) ? 0.5 : 0);
  const kept = new Set(groups.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, MOST_ROWS));
  return {
    groups: groups.filter((group) => kept.has(group)),
    hidden: groups.filter((group) => !kept.has(group)).flat(),
  };
}
