import prettyMs from "pretty-ms";
import { DAY, HOUR, MINUTE, SECOND } from "../system/clock.ts";

/** As kubectl gives ages: `45s`, `12m`, `3h20m`, `2d4h`. */
export function span(ms: number): string {
  const unit = ms >= DAY ? HOUR : ms >= 10 * MINUTE ? MINUTE : SECOND;
  return ms < SECOND ? "0s" : prettyMs(ms - (ms % unit), { unitCount: 2 }).replaceAll(" ", "");
}

/** Local time, as `Jan 02 17:00:00`. */
export function stamp(moment: number): string {
  const date = new Date(moment);
  return `${date.toDateString().slice(4, 10)} ${date.toTimeString().slice(0, 8)}`;
}
