import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { parseSpec } from "../../../src/spec/load.ts";
import { ENV, parse, refusal, SEEDED, worker } from "./support.ts";

test("fills in the defaults", () => {
  expect(worker("command: make -j")).toStrictEqual({
    name: "w",
    revision: expect.any(String),
    replicas: 1,
    command: ["sh", "-c", "make -j"],
    env: {},
    stopGraceMs: 10_000,
  });
  expect(worker("command: x, cursor: false, replicas: 0")).toMatchObject({ replicas: 0 });
});

test.each([
  ["cursor: true", { probe: { kind: "cursor" }, everyMs: 30_000, failures: 5 }],
  [
    "cursor: yes, health: {every: 1s, failures: 2}",
    { probe: { kind: "cursor" }, everyMs: 1000, failures: 2 },
  ],
  [
    "command: x, health: {command: [p]}",
    { probe: { kind: "command", command: ["p"] }, everyMs: 30_000, failures: 3 },
  ],
  [
    "cursor: {}, health: {http: 'http://h/'}",
    { probe: { kind: "http", url: "http://h/" }, everyMs: 30_000, failures: 5 },
  ],
])("health of %s", (fields, health) => expect(worker(fields).health).toEqual(health));

test("numbers and booleans keep their text", () => {
  const typed = ["1.10", "010", "0x1F", "1e3", "true", "no", "12:30", "2027-01-02", "12345678901234567890"];
  const { command, env } = worker(
    `command: [${typed.join(", ")}, ~, null], env: {${typed.map((v, i) => `V${i}: ${v}`).join(", ")}}`,
  );
  expect(command).toEqual([...typed, "~", "null"]);
  expect(Object.values(env)).toEqual(typed);
});

test("any text survives as an argument and as a variable", () => {
  const text = fc.string({
    unit: fc.oneof(
      fc.constantFrom(..."'\"\\#:$~ \n\t*&".split("")),
      fc.string({ unit: "grapheme", maxLength: 1 }),
    ),
  });
  fc.assert(
    fc.property(text, (value) => {
      const spec = { workers: { w: { command: ["x", value], env: { V: value } } } };
      expect(
        parse(stringify(spec, { defaultStringType: "QUOTE_DOUBLE", lineWidth: 0, doubleQuotedAsJSON: true })),
      ).toMatchObject({ workers: [spec.workers.w] });
    }),
    SEEDED,
  );
});

test("paths are relative to the file, and ~ is home", () => {
  expect(worker("command: [./x, ~/y], dir: ~, envFile: ../e, repo: src/r")).toMatchObject({
    command: ["./x", "~/y"],
    dir: "/home/me",
    envFile: "/e",
    repo: { url: "/specs/src/r" },
  });
  expect(worker("command: [~/x], repo: 'git@host:r'")).toMatchObject({
    command: ["/home/me/x"],
    repo: { url: "git@host:r" },
  });
  expect(worker("cursor: {authTokenFile: t}").cursor?.authTokenFile).toBe("/specs/t");
  expect(parse("workers: {}\nnotify: [./n, ./a]").notify).toEqual(["/specs/n", "./a"]);
  expect(parse("workers: {}\nnotify: [mail]").notify).toEqual(["mail"]);
});

test("only the file's workerDirRoot restarts a worker", () => {
  const text = "workers: {w: {cursor: true}}\n";
  const env = { ...ENV, CURSOR_WORKER_DIR_ROOT: "/env" };
  const fleets = [
    parse(text),
    parseSpec(text, "/specs/r.yaml", env),
    parseSpec(`${text}cursor: {workerDirRoot: c}`, "/specs/r.yaml", env),
  ];
  expect(fleets.map(({ cursor }) => cursor.workerDirRoot)).toEqual([
    "/home/me/cursor-workers",
    "/env",
    "/specs/c",
  ]);
  const [plain, fromEnv, fromFile] = fleets.map(({ workers }) => workers[0]!.revision);
  expect(fromEnv).toBe(plain);
  expect(fromFile).not.toBe(plain);
});

test("the revision follows only what needs a restart", () => {
  const { revision } = worker("command: x, env: {A: 1, B: 2}");
  expect(
    worker("env: {B: '2', A: 1}, replicas: 4, stopGrace: 1s, health: {command: p}, command: x").revision,
  ).toBe(revision);
  expect(worker("command: x, env: {A: 1, B: 3}").revision).not.toBe(revision);
});

test.each([
  ["replicas: 2", "nothing to run"],
  ["command: x, cursor: true", "not both"],
  ["command: []", "command is empty"],
  ['command: "a\\0"', "NUL"],
  ["cursor: ture", "neither true nor false"],
  ["command: x, replicas: ", "has no value"],
  ["command: x, replicas: 10001", "from 0 to 10000"],
  ["command: x, env: {1A: b}", "not a variable's name"],
  ["command: x, dir: $HOME/x", "Variables do not expand"],
  ["command: x, dir: ~alice/x", "another user's home"],
  ["command: x, repo: r, dir: d, replicas: 2", "share one checkout"],
  ["command: x, repo: {branch: b}", "repo.url: This is missing"],
  ["command: x, repo: {url: r, branch: main.}", "not a branch name"],
  ["command: x, health: {every: 5s}", "nothing to probe"],
  ["command: x, health: {http: 'localhost:80'}", "not an HTTP URL"],
  ["command: x, allocation: gpu", "Declare it under allocations"],
  ["cursor: {extraArgs: [--pool]}", "shared pool"],
  ["cursor: {extraArgs: [--data-dir=x]}", "reconcile sets it"],
  ["cursor: true, env: {CURSOR_WORKER_POOL_NAME: p}", "shared pool"],
  ["cursor: true, replicas: 201", "past 200 Cursor replicas"],
])("refuses %s", (fields, cause) => expect(refusal(() => worker(fields))).toContain(cause));

test.each([
  ["workers: {a.b: {command: x}}", "not safe as a name"],
  ["workers: {-a: {command: x}}", "not safe as a name"],
  ["fleet: ../x\nworkers: {}", "not safe as a name"],
  [`fleet: ${"f".repeat(41)}\nworkers: {}`, "at most 40"],
  ["allocations: {a-next: {time: 1h}}", "ends in -next"],
  ["workers: {a: {command: x, replicas: 2}, a-2: {command: x}}", 'also used by a replica of worker "a"'],
  ["allocations: {a: {time: 1h}}\nworkers: {a: {command: x, replicas: 0}}", 'also used by allocation "a"'],
  ["allocations: {worker-a: {time: 1h}}\nworkers: {a-alloc: {command: x}}", 'tmux session "worker-a-alloc"'],
  ["workers: {a: {cursor: {name: n}}, b: {cursor: {name: n}}}", 'Cursor name "n"'],
  [
    "allocations: {train: {time: 1h}}\nworkers: {a: {command: x, allocation: trian}}",
    'Did you mean "train"?',
  ],
  ["workers: {a: {command: x, replicas: 6000}, b: {command: x, replicas: 6000}}", "past 10000 replicas"],
])("refuses the names in %j", (text, cause) => expect(refusal(() => parse(text))).toContain(cause));
