import { expect, test } from "vitest";
import { parseMoment } from "../../../src/cli/moment.ts";

const NOW = new Date(2030, 0, 31, 12, 0);

test.for([
  ["90m", new Date(2030, 0, 31, 13, 30)],
  ["18:30", new Date(2030, 0, 31, 18, 30)],
  ["8:00", new Date(2030, 1, 1, 8, 0)],
  ["2030-02-03", new Date(2030, 1, 3)],
  ["2030-02-03 08:15", new Date(2030, 1, 3, 8, 15)],
  ["2030-02-03T08:15Z", new Date(Date.UTC(2030, 1, 3, 8, 15))],
] as const)("--until %s", ([text, moment]) => {
  expect(new Date(parseMoment(text, NOW))).toEqual(moment);
});

test.for([
  ["2030-01-30", /in the past/],
  ["2030-13-01", /not a date/],
  ["2030-02-31", /not a date/],
  ["8", /unit/],
] as const)("--until %s is refused", ([text, cause]) => {
  expect(() => parseMoment(text, NOW)).toThrow(cause);
});
