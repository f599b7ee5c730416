import { MINUTE, SECOND } from "../system/clock.ts";

/** `MM:SS`, `HH:MM:SS` or `D-HH:MM:SS`. */
const DURATION = /^(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+)$/;

/** Milliseconds. Undefined for UNLIMITED, NOT_SET, INVALID, Partition_Limit and any other word. */
export function parseSlurmDuration(text: string): number | undefined {
  const match = DURATION.exec(text);
  if (!match) return undefined;
  const [days = 0, hours = 0, minutes = 0, seconds = 0] = match.slice(1).map((part) => Number(part ?? 0));
  return (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * SECOND;
}

/**
 * Milliseconds since the epoch. Undefined for N/A, NONE, Unknown and any other word.
 * Slurm's default form, in local time, comes where a site's wrapper drops SLURM_TIME_FORMAT.
 */
export function parseTime(text: string): number | undefined {
  if (/^\d+$/.test(text)) return Number(text) * SECOND || undefined;
  return /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$/.test(text) ? Date.parse(text) : undefined;
}

/** For `--time`. Slurm counts whole minutes, and takes 0 for no limit. */
export function toMinutes(ms: number): number {
  return Math.max(1, Math.ceil(ms / MINUTE));
}
