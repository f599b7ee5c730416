import { appendFileSync, mkdtempSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeEach, expect, test } from "vitest";
import { workerLine } from "../../../src/view/log-lines.ts";
import { Tail } from "../../../src/view/tail.ts";

const folder = mkdtempSync(join(tmpdir(), "tail-"));
const files = [join(folder, "log.1"), join(folder, "log")] as const;
const [older, current] = files;
const read = (tail: Tail) => [...tail.read()].flat();

beforeEach(() => files.forEach((file) => rmSync(file, { force: true })));
afterAll(() => rmSync(folder, { recursive: true }));

test("gives the last lines, wherever the log was rotated", () => {
  const line = fc
    .tuple(fc.constantFrom("", "a", "é日"), fc.constantFrom(1, 3, 9000))
    .map(([text, n]) => text.repeat(n));
  const property = fc.property(fc.array(line), fc.nat(), fc.nat(12), (lines, cut, count) => {
    const bytes = Buffer.from(lines.map((one) => `${one}\n`).join(""));
    writeFileSync(older, bytes.subarray(0, cut % (bytes.length + 1)));
    writeFileSync(current, bytes.subarray(cut % (bytes.length + 1)));
    expect(read(new Tail(files, count))).toEqual(lines.slice(Math.max(lines.length - count, 0)));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("follows from before the log exists, across a rotation in mid-line, and after it is emptied", () => {
  const tail = new Tail(files, 10);
  writeFileSync(current, "one\ntw");
  expect(read(tail)).toEqual(["one"]);
  appendFileSync(current, "o\nthr");
  renameSync(current, older);
  expect(read(tail)).toEqual(["two"]);
  writeFileSync(current, "ee\nfour\n");
  expect(read(tail)).toEqual(["three", "four"]);
  writeFileSync(current, "5\n6");
  expect([...read(tail), ...tail.rest()]).toEqual(["5", "6"]);
});

test("reads only the end of a huge log, even one without newlines", () => {
  writeFileSync(current, "");
  truncateSync(current, 2 ** 30);
  appendFileSync(current, "\nlast\n");
  const lines = read(new Tail(files, 5));
  expect(lines.at(-1)).toBe("last");
  expect(lines.join("").length).toBeLessThan(2 ** 20);
});

test("a worker's line keeps its text and colours, and no other code", () => {
  const line = "10%\r\x1b]0;title\x07\x1b[2J\x1b[31mdone\x1b[0m\x08\tok\r";
  const screen = { width: 80, unicode: true };
  expect(workerLine(line, { ...screen, colour: false })).toBe("done\tok");
  expect(workerLine(line, { ...screen, colour: true })).toBe("\x1b[31mdone\x1b[0m\tok\x1b[0m");
});
