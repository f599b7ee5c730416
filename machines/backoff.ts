import { MINUTE, SECOND } from "../src/system/clock.ts";
import type { Time } from "./chart.ts";

/** A job or worker that has run this long is not failing, so its next restart is immediate. */
export const STEADY_MS = 10 * SECOND;

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 5 * MINUTE;

/** When to try again after `failures` in a row: at once after the first, then ever later. */
export function retryAfter(failures: number, time: Time): number {
  return failures <= 1 ? time.now : time.now + doubling(failures - 1, time);
}

/** The delay before the `attempt`th retry, less up to a quarter so that many do not retry together. */
export function doubling(
  attempt: number,
  time: Pick<Time, "jitter">,
  firstMs = FIRST_DELAY_MS,
  longestMs = LONGEST_DELAY_MS,
): number {
  return Math.round(Math.min(firstMs * 2 ** (attempt - 1), longestMs) * (1 - time.jitter() / 4));
}

/** When to look again at what began at `since` and was last seen at `seenAt`: the older, the rarer. */
export function nextLook(since: number, seenAt: number, shortestMs: number, longestMs: number): number {
  return seenAt + Math.min(Math.max(seenAt - since, shortestMs), longestMs);
}
