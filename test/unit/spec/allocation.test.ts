import { describe, expect, test } from "vitest";
import { standaloneAllocation } from "../../../src/spec/standalone.ts";
import { DAY, HOUR, MINUTE } from "../../../src/system/clock.ts";
import { allocation, parse, refusal } from "./support.ts";

test("fills in the defaults", () => {
  expect(allocation("time: 90")).toStrictEqual({
    name: "a",
    revision: expect.stringMatching(/^[\da-f]{12}$/),
    mode: "always",
    holder: "salloc",
    gpus: 0,
    nodes: 1,
    timeMs: 90 * MINUTE,
    renewBefore: "auto",
    releaseAfterIdle: "never",
    parkAfterUnused: "never",
    switchLaneAfter: 10 * MINUTE,
    paidAfter: "never",
    lanes: [{ name: "default", paid: false, extraArgs: [] }],
  });
  expect(allocation("time: 1h, gpus: 1").parkAfterUnused).toBe(DAY);
  expect(allocation("time: 1h, mode: on-demand").releaseAfterIdle).toBe(30 * MINUTE);
  expect(allocation("time: 1h, mode: always, releaseAfterIdle: 5m").releaseAfterIdle).toBe("never");
});

test("written fields win over the intent, a zero included", () => {
  expect(allocation("intent: debug, gpus: 0, cpus: null, minTime: 0:30:00")).toMatchObject({
    gpus: 0,
    cpus: 8,
    timeMs: HOUR,
    minTimeMs: HOUR / 2,
  });
});

test("an intent of the user's replaces the built-in one whole", () => {
  const [only] = parse("intents: {debug: {time: 2h}}\nallocations: {a: {intent: debug}}").allocations;
  expect(only).toMatchObject({ gpus: 0, timeMs: 2 * HOUR });
});

test.each([
  ["partition: p", ["p"]],
  ["partition: p, gpuTypes: [x, 4090]", ["x", "4090"]],
  ["gpuTypes: x, lanes: [{name: one}, {partition: p}]", ["one", "p"]],
  ["gpuTypes: [x, y], lanes: [{name: one}, {name: two, gpuTypes: [z]}]", ["one/x", "one/y", "two"]],
])("lanes of %s", (fields, names) => {
  expect(allocation(`time: 1h, gpus: 1, ${fields}`).lanes.map(({ name }) => name)).toEqual(names);
});

test("a lane overrides only what it names", () => {
  expect(
    allocation("time: 1h, qos: q, account: a, exclude: [n1, n2], lanes: [{name: l, account: b}]").lanes,
  ).toEqual([{ name: "l", paid: false, qos: "q", account: "b", exclude: "n1,n2", extraArgs: [] }]);
});

test("the revision follows the job's shape, not its spelling or its timings", () => {
  const { revision } = allocation("time: 1h, memory: 1G");
  expect(allocation("memory: 1024 MB, renewBefore: 5m, mode: on-demand, time: 60").revision).toBe(revision);
  for (const edit of ["cpus: 2", "holder: sbatch", "qos: q", "minTime: 5m"]) {
    expect(allocation(`time: 1h, memory: 1G, ${edit}`).revision).not.toBe(revision);
  }
});

test.each([
  ["gpus: 1", "no time limit"],
  ["time: 1h, gpuTypes: [x]", "no GPUs are asked for"],
  ["time: 1h, gpus: 1, gpuTypes: [x, x]", "listed twice"],
  ["time: 1h, gpus: 1, gpuTypes: 'gpu:a100:1'", "not one GPU type"],
  ["time: 1h, cpus: 0", "from 1 to"],
  ["time: 1h, cpus: 010", "octal"],
  ["time: 1h, minTime: 2h", "longer than time (1h)"],
  ["time: 1h, minTime: 30", "no unit"],
  ["time: 1h, renewBefore: 1h", "not shorter than time"],
  ["time: 1h, renewBefore: nevr", 'Did you mean "never"?'],
  ["time: 1h, mode: ondemand", 'Did you mean "on-demand"?'],
  ["time: 1h, mem: 1G", 'Did you mean "memory"?'],
  ["time: 1h, gpu_types: [x]", 'Did you mean "gpuTypes"?'],
  ["intent: cpu-smal", 'Did you mean "cpu-small"?'],
  ["intent: constructor", "no intent"],
  ["time: 1h, releaseAfterIdle: 5m", "Add mode: on-demand"],
  ["time: 1h, partition: “gpu”", "without spaces, quotes"],
  ["time: 1h, lanes: [{name: l, paid: yes}]", "Every lane is paid"],
  ["time: 1h, lanes: [{name: l}, {name: l}]", 'Two lanes are named "l"'],
  ["time: 1h, lanes: [{extraArgs: [--hold]}]", "lanes[0].extraArgs[0]: --hold is not allowed"],
  ["time: 1h, extraArgs: [--mail-type=END,FAIL]", "holds a comma"],
  ["time: 1h, extraArgs: [--mail-type END]", "in one item"],
])("refuses %s", (fields, cause) => expect(refusal(() => allocation(fields))).toContain(cause));

test.each([
  "--job-name=x",
  "--job=x",
  "-Jx",
  "-t, 5",
  "--comment, x",
  "-D/tmp",
  "--wait",
  "-a1-3",
  "-vH",
  "-I",
  "--cluster=x",
])("extraArgs refuses %s", (args) =>
  expect(refusal(() => allocation(`time: 1h, extraArgs: [${args}]`))).toContain("is not allowed"),
);

test("extraArgs takes other options, however like ours they look", () => {
  const args = [
    "--wait-all-nodes=1",
    "--tmp=1G",
    "--cluster-constraint=x",
    "-Aacct",
    "-w",
    "n1",
    "--exclusive",
  ];
  expect(allocation(`time: 1h, extraArgs: [${args.join()}]`).lanes[0].extraArgs).toEqual(args);
});

describe("a standalone allocation", () => {
  test("lasts an hour, unless told or given an intent", () => {
    expect(standaloneAllocation("s", {})).toMatchObject({ timeMs: HOUR, gpus: 0, renewBefore: "never" });
    expect(standaloneAllocation("s", { time: "5" }).timeMs).toBe(5 * MINUTE);
    expect(standaloneAllocation("s", { intent: "eval", gpuTypes: "x, y" })).toMatchObject({
      timeMs: 4 * HOUR,
      lanes: [{ gpuType: "x" }, { gpuType: "y" }],
    });
  });

  test("names each faulty flag", () => {
    expect(refusal(() => standaloneAllocation("s", { memory: "64", time: "1:00" }))).toMatch(
      /^--memory: .*\n--time: /,
    );
    expect(refusal(() => standaloneAllocation("s", { gpuTypes: ["x"] }))).toMatch(/^--gpu-types: /);
  });
});
