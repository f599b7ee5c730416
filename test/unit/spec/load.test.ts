import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { MAX_FILE_BYTES } from "../../../src/spec/limits.ts";
import { loadSpec } from "../../../src/spec/load.ts";
import { ENV, parse, refusal, SEEDED } from "./support.ts";

const PLAIN = "workers:\n  w:\n    command: |\n      one\n      two\n";
const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

describe("files", () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "spec-")));
  afterAll(() => rmSync(folder, { recursive: true }));
  const saved = (name: string, content: string | Buffer) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };

  test("a link is followed, and paths start from the real file", () => {
    mkdirSync(join(folder, "real"));
    const real = saved("real/r.yaml", "workers: {w: {command: x, dir: d}}");
    symlinkSync(real, join(folder, "link.yaml"));
    expect(loadSpec(join(folder, "link.yaml"), ENV)).toMatchObject({
      file: real,
      workers: [{ dir: join(folder, "real/d") }],
    });
  });

  test.each([
    ["no such file", () => join(folder, "missing")],
    ["not a regular file", () => folder],
    ["cannot be read", () => join(saved("file", ""), "below")],
    [":2:6: This is not UTF-8", () => saved("latin", Buffer.from("workers: {}\n# café", "latin1"))],
    [":1:1: This is not UTF-8", () => saved("wide", Buffer.from(`\uFEFF${PLAIN}`, "utf16le"))],
    ["larger than 2 MiB", () => saved("huge", "#".repeat(MAX_FILE_BYTES + 1))],
  ])("says %s", (cause, file) => expect(refusal(() => loadSpec(file(), ENV))).toContain(cause));
});

test.each([
  `\uFEFF${PLAIN}`,
  PLAIN.replaceAll("\n", "\r\n"),
  `---\n${PLAIN}...\n`,
  `%YAML 1.1\n---\n${PLAIN}`,
  `allocations:\nintents: ~\ncursor:\n${PLAIN}    env:\n    health:\n`,
  JSON.stringify({ workers: { w: { command: "one\ntwo\n" } } }, null, "\t"),
])("reads %j like the plain form", (text) => expect(parse(text)).toEqual(parse(PLAIN)));

test("written keys beat merged ones, and the first merged beats the second", () => {
  const text = `x-a: &a {command: a, dir: /a, envFile: e}
x-b: &b {command: b, replicas: 2}
workers:
  w: {dir: /w, <<: [*a, *b], envFile: null}`;
  expect(parse(text)).toStrictEqual(parse("workers: {w: {command: a, dir: /w, replicas: 2}}"));
});

test("an empty fleet must be explicit", () => {
  expect(parse("workers: {}")).toMatchObject({
    name: "default",
    resyncMs: 120_000,
    allocations: [],
    workers: [],
  });
  for (const text of [
    "",
    "# soon\n",
    "---\n",
    "workers:",
    "workers: null",
    "fleet: f\nallocations:\nworkers:\n",
  ]) {
    expect(refusal(() => parse(text))).toContain('write "workers: {}"');
  }
});

test.each(
  [
    ["workers:\n\tw: {}", "2:1: A tab"],
    ["workers: {}\n---\nworkers: {}", "2:1: A second YAML document"],
    ["workers:\n  w: {command: x}\n  w: {command: y}", "3:3: Duplicate key"],
    ["workers:\n  w: {command: *x}", "2:16: This alias has no anchor"],
    ["x-a: &a [*a]", "1:10: This alias has no anchor"],
    ["workers:\n  w:\n    command: ! test -f x", "3:16: YAML gives the first character"],
    ["workers:\n  w:\n    command: echo a: b", '3:14: This is not one "key: value"'],
    ["workers: {<<: x}", "1:11: Only a mapping"],
    ["workers: {__proto__: {}}", "1:11: This cannot be a key"],
    ["```yaml\nworkers: {}\n```", "1:1: This is a Markdown fence"],
    ["workers:\n  w:\n    command: sleep\u00A05", "3:14: This holds a no-break"],
    ["workers:\n  w:\n    dir:\u00A0d\n    command: x", "3:9: This holds a no-break"],
    ["work", "1:1: This is not a spec"],
    ["workers: [a]", "1:1: workers: Expected keys with values, but found a list"],
    ["workers: {}\nresync: 500ms", '2:9: resync: "500ms" is out of range'],
    [`workers: ${"[".repeat(5000)}${"]".repeat(5000)}`, "nested too deeply"],
    [
      `x-0: &0 [a]\n${lines(40, (i) => `x-${i + 1}: &${i + 1} [*${i}, *${i}]`)}`,
      "Aliases expand the spec past",
    ],
  ].map(([text = "", cause = ""]) => ({ text, cause })),
)("says $cause", ({ text, cause }) => {
  expect(refusal(() => parse(text))).toContain(cause);
});

test("lists problems of every kind in the file's order, up to a cap", () => {
  const text = "workers:\n  a: {}\n  b: {comand: x}\nallocations:\n  c: {time: 12:00}\nresnc: 1m";
  expect(refusal(() => parse(text)).match(/^\S+ \S+/gm)).toEqual([
    "r.yaml:2:3: workers.a:",
    "r.yaml:3:7: workers.b.comand:",
    "r.yaml:5:13: allocations.c.time:",
    "r.yaml:6:1: resnc:",
  ]);
  const many = refusal(() => parse(`workers:\n${lines(50, (i) => `  w${i}: {}`)}`)).split("\n");
  expect(many.slice(20)).toEqual(["r.yaml: and 30 more."]);
});

test.each([
  "env: {K: a,hunter2}",
  "env: [K=hunter2]",
  "env: K=hunter2",
  "env: {K=hunter2: x}",
  "env: {K: *hunter2}",
  "env: {K: !hunter2 x}",
  'env: {K: "\\qhunter2"}',
  'env: {K: "hunter2}',
  "env: {K: [hunter2]}",
  "env:\n      K: |hunter2",
  "K=hunter2: x",
  "repo: {https://me:hunter2@host/r}",
  "repo: {url: r, branch: 'me:hunter2@host/r'}",
  "health: {http: 'ftp://me:hunter2@h'}",
  "cursor: {extraArgs: [--api-key=hunter2]}",
  "cursor: {extraArgs: [--api-key hunter2]}",
])("keeps the secret in %j out of the error", (field) => {
  expect(refusal(() => parse(`workers:\n  w:\n    command: x\n    ${field}`))).not.toContain("hunter2");
});

test("a damaged spec loads or is refused by line, and never crashes", () => {
  const whole = readFileSync("specs/cursor-fleet.yaml", "utf8").replaceAll(/#.*/g, "");
  const junk = fc.string({
    unit: fc.constantFrom(..."[]{}:,-?&*!|>'\"\n\t a0~".split(""), "<<: ", ": ", "- "),
    maxLength: 4,
  });
  fc.assert(
    fc.property(fc.nat(whole.length), fc.nat(30), junk, (at, cut, inserted) => {
      let outcome: unknown;
      try {
        outcome = parse(whole.slice(0, at) + inserted + whole.slice(at + cut));
      } catch (error) {
        outcome = error;
      }
      if (outcome instanceof Error) expect(outcome.message).toMatch(/^\/specs\/r\.yaml:\d+:\d+: .+[.?]$/m);
      else expect(outcome).toStrictEqual(JSON.parse(JSON.stringify(outcome)));
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});

test("loads 2,000 workers and 500 allocations", () => {
  const fleet = parse(`x-w: &w {command: x}
allocations:\n${lines(500, (i) => `  a${i}: {intent: debug}`)}
workers:\n${lines(2000, (i) => `  w${i}: {<<: *w, allocation: a${i % 500}}`)}`);
  expect([fleet.allocations.length, fleet.workers.length]).toEqual([500, 2000]);
});
