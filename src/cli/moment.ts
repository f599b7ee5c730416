import { EXIT, UserError } from "../system/errors.ts";
import { durationOption } from "./follow.ts";

const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)$/;
const DATE = /^\d{4}-\d\d-\d\d/;

/** `--until`: a duration from now, the next such time of day, or an ISO date. Without a zone it is local. */
export function parseMoment(text: string, now: Date): number {
  const [, hours, minutes] = TIME_OF_DAY.exec(text) ?? [];
  if (hours !== undefined) {
    const moment = new Date(now);
    moment.setHours(Number(hours), Number(minutes), 0, 0);
    return moment > now ? moment.getTime() : moment.setDate(moment.getDate() + 1);
  }
  if (!DATE.test(text)) return now.getTime() + durationOption("--until", text);
  // JavaScript reads a bare date as UTC, and one with a time as local.
  const moment = Date.parse(text.length === 10 ? `${text}T00:00` : text.replace(" ", "T"));
  if (moment > now.getTime()) return moment;
  const cause = Number.isNaN(moment) ? "is not a date such as 2030-01-31T08:00" : "is in the past";
  throw new UserError(`--until: "${text}" ${cause}.`, EXIT.usage);
}
