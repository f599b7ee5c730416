import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseDuration, parseTimeLimit } from "../../../src/spec/duration.ts";
import { parseMemory } from "../../../src/spec/memory.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../../src/system/clock.ts";
import { refusal, SEEDED } from "./support.ts";

const clock = fc.tuple(fc.nat(99), fc.nat(23), fc.nat(59), fc.integer({ min: 1, max: 59 }));
const total = ([d, h, m, s]: [number, number, number, number]) =>
  d * DAY + h * HOUR + m * MINUTE + s * SECOND;

describe("durations", () => {
  test.each([
    ["250ms", 250],
    ["0s", 0],
    ["1.5 Hours", 90 * MINUTE],
    ["1 hour and 30 mins", 90 * MINUTE],
    ["1h, 5s", HOUR + 5000],
    ["2w", 14 * DAY],
  ])("%s", (text, expected) => expect(parseDuration(text)).toBe(expected));

  test.each([
    "",
    "30",
    "0",
    "-5m",
    "1h30",
    "1m30m",
    "1,5h",
    "1h.5m",
    "1 month",
    "1-12:00:00",
    "1e3s",
    "9999d",
  ])("refuses %j", (text) => expect(refusal(() => parseDuration(text))).toContain(JSON.stringify(text)));

  test("every spelling of one length agrees", () => {
    const units = fc.constantFrom(
      ["d", "h", "m", "s"],
      ["days", "hours", "minutes", "seconds"],
      ["D", "HR", "MIN", "SEC"],
    );
    fc.assert(
      fc.property(clock, units, fc.constantFrom("", " "), (parts, names, gap) => {
        expect(parseDuration(parts.map((n, index) => `${n}${gap}${names[index]}`).join(gap))).toBe(
          total(parts),
        );
      }),
      SEEDED,
    );
  });
});

describe("time limits", () => {
  test.each([
    ["90", 90 * MINUTE],
    ["1-12", 36 * HOUR],
    ["1-12:30", 36.5 * HOUR],
    ["47h30m", 47.5 * HOUR],
  ])("%s", (text, expected) => expect(parseTimeLimit(text)).toBe(expected));

  test.each(["0", "00:00:00", "1.5", "UNLIMITED", "1:99:00", "1-"])("refuses %j", (text) =>
    expect(refusal(() => parseTimeLimit(text))).toContain(text),
  );

  test("two fields are ambiguous, and both readings are offered", () => {
    expect(refusal(() => parseTimeLimit("12:30"))).toMatch(/ambiguous.*12h30m.*12m30s/);
  });

  test("Slurm's forms agree", () => {
    fc.assert(
      fc.property(clock, (parts) => {
        const [d, h, m, s] = parts.map((n) => String(n).padStart(2, "0"));
        expect(parseTimeLimit(`${d}-${h}:${m}:${s}`)).toBe(total(parts));
        expect(parseTimeLimit(`${parts[0] * 24 + parts[1]}:${m}:${s}`)).toBe(total(parts));
      }),
      SEEDED,
    );
  });
});

describe("memory", () => {
  test.each([
    ["1.5T", 1_572_864],
    ["100K", 1],
    ["2 gigabytes", 2048],
  ])("%s", (text, expected) => expect(parseMemory(text)).toBe(expected));

  test.each(["64", "0G", "-1G", "1,5G", "64B", "G", "9999T"])("refuses %j", (text) =>
    expect(refusal(() => parseMemory(text))).toContain(text),
  );

  test("every spelling of a unit agrees", () => {
    const suffix = fc.mixedCase(fc.constantFrom("", "b", "ib", "i"));
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 1000 }),
        fc.nat(2),
        fc.constantFrom("", " "),
        suffix,
        (n, power, gap, end) => {
          expect(parseMemory(`${n}${gap}${"MgT"[power]}${end}`)).toBe(n * 1024 ** power);
        },
      ),
      SEEDED,
    );
  });
});

test.each([parseDuration, parseTimeLimit, parseMemory])(
  "%o gives a whole number or a refusal for any text",
  (read) => {
    const piece = fc.constantFrom(
      "0",
      "1",
      "59",
      "9".repeat(200),
      ".",
      ":",
      "-",
      " ",
      ",",
      "h",
      "m",
      "s",
      "G",
      "e",
    );
    fc.assert(
      fc.property(fc.string({ unit: piece, maxLength: 5 }), (text) => {
        let outcome: unknown;
        try {
          outcome = read(text);
        } catch (error) {
          outcome = error;
        }
        if (typeof outcome === "number") expect(Number.isSafeInteger(outcome) && outcome >= 0).toBe(true);
        else expect(outcome).toMatchObject({ name: "UserError", exitCode: 2 });
      }),
      { ...SEEDED, numRuns: 2000 },
    );
  },
);
