import { DAY, HOUR, MINUTE, SECOND } from "../system/clock.ts";
import { quote, refuse } from "./refuse.ts";

/** Ten years: past any real use, and far inside exact arithmetic on dates. */
const MAX_DAYS = 3650;

const UNITS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|wks?|weeks?)$/, 7 * DAY],
];

const TERM = /(\d+(?:\.\d+)?|^\.\d+)\s*([a-z]+)(?:,?\s*(?:and\s+)?(?=\d))?/gy;
const WITH_DAYS = /^(\d+)-(\d+)(?::([0-5]?\d))?(?::([0-5]?\d))?$/;
const CLOCK = /^()(\d+):([0-5]?\d):([0-5]?\d)$/;

/** Milliseconds, from `500ms`, `30s`, `1h30m`, `1.5 hours` and the like. */
export function parseDuration(text: string): number {
  const written = text.trim().toLowerCase();
  if (/^\d+(\.\d+)?$/.test(written)) {
    refuse(`${quote(text)} has no unit. Add one, as in 30s, 10m, 12h or 2d.`);
  }
  const total = sumOfTerms(written);
  if (total === undefined) refuse(`${quote(text)} is not a duration. Write it like 30s, 10m, 1h30m or 2d.`);
  return bounded(total, text);
}

/** Milliseconds, from a duration or from Slurm's `90` (minutes), `12:00:00`, `1-12`, `1-12:00` and `1-12:00:00`. */
export function parseTimeLimit(text: string): number {
  const written = text.trim().toLowerCase();
  const pair = /^(\d{1,6}):(\d\d?)$/.exec(written);
  if (pair) {
    const spelled = (large: string, small: string) =>
      `${Number(pair[1])}${large}${Number(pair[2]) ? pair[2] + small : ""}`;
    refuse(
      `${quote(text)} is ambiguous: Slurm reads it as minutes and seconds. ` +
        `Write ${spelled("h", "m")} for hours, or ${spelled("m", "s")} for minutes.`,
    );
  }
  const total = slurmTime(written) ?? sumOfTerms(written);
  if (total === undefined) {
    refuse(`${quote(text)} is not a time limit. Write it like 12h, 1h30m, 12:00:00 or 1-00:00:00.`);
  }
  if (total < SECOND)
    refuse(`${quote(text)} leaves no time, and to Slurm 0 means no limit. Write one like 12h.`);
  return bounded(total, text);
}

/** Units must fall from left to right, so that a slip such as `1m30m` is not quietly added up. */
function sumOfTerms(written: string): number | undefined {
  let total = 0;
  let read = 0;
  let previous = Number.POSITIVE_INFINITY;
  for (const [term, amount, name = ""] of written.matchAll(TERM)) {
    const unit = UNITS.find(([names]) => names.test(name))?.[1];
    if (unit === undefined || unit >= previous) return undefined;
    total += Number(amount) * unit;
    read += term.length;
    previous = unit;
  }
  return read > 0 && read === written.length ? Math.round(total) : undefined;
}

function slurmTime(written: string): number | undefined {
  if (/^\d+$/.test(written)) return Number(written) * MINUTE;
  const parts = WITH_DAYS.exec(written) ?? CLOCK.exec(written);
  if (!parts) return undefined;
  return [DAY, HOUR, MINUTE, SECOND].reduce(
    (sum, unit, index) => sum + Number(parts[index + 1] ?? 0) * unit,
    0,
  );
}

function bounded(milliseconds: number, text: string): number {
  if (milliseconds > MAX_DAYS * DAY) refuse(`${quote(text)} is too long. Use at most ${MAX_DAYS}d.`);
  return milliseconds;
}
