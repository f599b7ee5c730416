import { EXIT, UserError } from "../system/errors.ts";
import { durationOption } from "./duration-option.ts";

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
  // It also reads 31 February as a day in March.
  const exists =
    !Number.isNaN(moment) && new Date(text.slice(0, 10)).getUTCDate() === Number(text.slice(8, 10));
  if (exists && moment > now.getTime()) return moment;
  const cause = exists ? "is in the past" : "is not a date such as 2030-01-31T08:00";
  throw new UserError(`--until: "${text}" ${cause}.`, EXIT.usage);
}
