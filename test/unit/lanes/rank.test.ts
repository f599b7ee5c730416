import { expect, test } from "vitest";
import { MOST_ESTIMATES, rankLanes } from "../../../src/lanes/rank.ts";
import { idleNode } from "../../../src/simulator/default-nodes.ts";
import type { ClusterNode, Estimate } from "../../../src/slurm/types.ts";
import type { AllocationSpec, Lane } from "../../../src/spec/types.ts";
import { DAY, HOUR, MINUTE } from "../../../src/system/clock.ts";
import { allocationOf, type LaneFields } from "./fixtures.ts";

const NOW = 1_900_000_000_000;
const NO_CPUS = { cpus: { total: 128, free: 0 } };
const NO_SUCH_NODES: Estimate = {
  outcome: "refused",
  message: "Requested node configuration is not available",
};

const node = (partition: string, fields: Partial<ClusterNode> = {}, gpuType?: string) => ({
  ...idleNode(`${partition}1`, partition, gpuType),
  ...fields,
});
const on = (partition: string, fields: Partial<Lane> = {}): LaneFields => ({
  name: partition,
  partition,
  ...fields,
});
const after = (ms: number): Estimate => ({ outcome: "starts", at: NOW + ms });

/** A lane without an entry in `estimates` has its estimate fail. */
async function rank(
  nodes: ClusterNode[] | Error,
  allocation: AllocationSpec,
  estimates: Record<string, Estimate> = {},
  thorough = false,
) {
  const asked: string[] = [];
  const slurm = {
    nodes: () => (nodes instanceof Error ? Promise.reject(nodes) : Promise.resolve(nodes)),
    async estimate(_: unknown, { name }: Lane) {
      asked.push(name);
      return estimates[name] ?? Promise.reject(new Error("no answer"));
    },
  };
  const lanes = await rankLanes(slurm, allocation, NOW, { thorough });
  return { lanes, asked, order: lanes.map(({ name }) => name) };
}

test("a free lane that fits wins with no estimate, unless the ranking is thorough", async () => {
  const nodes = [node("a", { gpus: { x: { total: 2, free: 0 } } }), node("b", {}, "y"), node("c", {}, "y")];
  const allocation = allocationOf({ gpus: 1 }, on("a", { gpuType: "x" }), on("b"), on("c"));
  const quick = await rank(nodes, allocation);
  expect(quick).toMatchObject({ order: ["b", "c", "a"], asked: [] });
  expect(quick.lanes[0]).toMatchObject({ fitsNow: true, waitSeconds: 0, reason: "1 node has room now" });
  const { lanes } = await rank(nodes, allocation, { a: after(90 * MINUTE) }, true);
  expect(lanes[2]).toMatchObject({
    waitSeconds: 5400,
    reason: "no node has 1 x GPU free; Slurm expects a start in 1h 30m",
  });
});

test("free comes before paid even without an estimate, and a failed estimate unranks no other", async () => {
  const nodes = [node("paid"), ...["mute", "slow", "quick"].map((name) => node(name, NO_CPUS))];
  const allocation = allocationOf({}, on("paid", { paid: true }), on("mute"), on("slow"), on("quick"));
  const { order } = await rank(nodes, allocation, { paid: after(0), slow: after(DAY), quick: after(HOUR) });
  expect(order).toEqual(["quick", "slow", "mute", "paid"]);
});

test("GPUs, CPUs and memory must be free on the same node", async () => {
  const nodes = [
    node("a", { name: "a1", ...NO_CPUS }, "x"),
    node("a", { name: "a2", memoryMb: { total: 9000, free: 10 } }, "x"),
    node("a", { name: "a3" }),
  ];
  const { lanes } = await rank(nodes, allocationOf({ gpus: 1, cpus: 4, memoryMb: 2048 }, on("a")));
  expect(lanes[0]).toMatchObject({ eligible: true, fitsNow: false });
  expect(lanes[0]?.reason).toContain("no node has 1 GPU and 4 CPUs and 2G of memory free");
});

test("a node in two partitions counts once", async () => {
  const nodes = [node("a", { name: "n1" }), node("b", { name: "n1" }), node("c")];
  const { lanes } = await rank(nodes, allocationOf({ nodes: 2 }, on("a,b"), on("a,c")));
  expect(lanes).toMatchObject([{ name: "a,c", fitsNow: true }, { eligible: false }]);
});

test.each<[Partial<Lane>, boolean]>([
  [{ exclude: "a[0-3]" }, false],
  [{ exclude: "a[2-3]" }, true],
  [{ exclude: "a[0-99999999999]" }, true],
  [{ constraint: "ib&fast" }, true],
  [{ constraint: "ib&slow" }, false],
  [{ constraint: "slow|ib" }, true],
  [{ constraint: "[slow*2&ib]" }, true],
])("%j leaves a lane eligible: %s", async (fields, eligible) => {
  const { lanes } = await rank([node("a", { features: ["ib", "fast"] })], allocationOf({}, on("a", fields)));
  expect(lanes).toMatchObject([{ eligible }]);
});

test("the partition's time limit is held against time, or minTime, whatever Slurm estimates", async () => {
  const nodes = [node("short", { maxTimeMs: HOUR }), node("long", NO_CPUS)];
  const lanes = [on("short"), on("short", { name: "qos", qos: "long" }), on("long")] as const;
  const estimates = { short: after(0), qos: after(0) };
  const tooLong = await rank(nodes, allocationOf({ timeMs: DAY }, ...lanes), estimates);
  expect(tooLong.lanes).toMatchObject([
    { name: "long" },
    { name: "qos", eligible: true },
    { eligible: false },
  ]);
  expect(tooLong.lanes[2]?.reason).toContain("time limit is 1h");
  expect((await rank(nodes, allocationOf({ timeMs: DAY, minTimeMs: HOUR }, ...lanes))).order[0]).toBe(
    "short",
  );
});

test("drained nodes make a lane slow; a refusal makes it ineligible", async () => {
  const nodes = [node("refuses", NO_CPUS), node("drained", { usable: false }), node("busy", NO_CPUS)];
  const { lanes } = await rank(nodes, allocationOf({}, on("refuses"), on("drained"), on("busy")), {
    refuses: { outcome: "refused", message: "Invalid account" },
    drained: NO_SUCH_NODES,
  });
  expect(lanes).toMatchObject([
    { name: "busy" },
    { name: "drained", eligible: true },
    { eligible: false, reason: "Slurm would refuse it: Invalid account" },
  ]);
});

test("without a snapshot the estimates rank, and with nothing at all the first lane does", async () => {
  const allocation = allocationOf({}, on("a"), on("b"), on("c"));
  const estimates = { a: NO_SUCH_NODES, b: after(HOUR), c: after(0) };
  const { lanes } = await rank(new Error("down"), allocation, estimates);
  expect(lanes).toMatchObject([{ name: "c" }, { name: "b" }, { name: "a", eligible: true }]);
  expect((await rank(new Error("down"), allocation)).order).toEqual(["a", "b", "c"]);
});

test("a job without GPUs keeps off GPU nodes, but does not pay to", async () => {
  const nodes = [node("gpu", {}, "x"), node("cpu"), node("paid")];
  const { order } = await rank(nodes, allocationOf({}, on("paid", { paid: true }), on("gpu"), on("cpu")));
  expect(order).toEqual(["cpu", "gpu", "paid"]);
});

test("a lane without a partition keeps the site's default, and Slurm says whether it is routed elsewhere", async () => {
  const nodes = [node("gpu", {}, "x"), node("other", {}, "y")];
  const allocation = allocationOf(
    { gpus: 1 },
    { name: "z", gpuType: "z" },
    { name: "y", gpuType: "y" },
    { name: "x", gpuType: "x" },
  );
  expect(await rank(nodes, allocation, { y: after(0) })).toMatchObject({
    order: ["y", "x", "z"],
    asked: ["y"],
  });
  const { lanes } = await rank(nodes, allocation, { y: NO_SUCH_NODES });
  expect(lanes).toMatchObject([{ name: "x", partition: null }, { eligible: false }, { eligible: false }]);
});

test("a reservation's nodes look closed, so its estimate decides", async () => {
  const nodes = [node("a", { usable: false }), node("b")];
  const { order } = await rank(nodes, allocationOf({}, on("a", { reservation: "ours" }), on("b")), {
    a: after(0),
  });
  expect(order).toEqual(["a", "b"]);
});

test("estimates are bounded, and spent on free lanes first", async () => {
  const free = Array.from({ length: 40 }, (_, index) => on("a", { name: `free-${index}` }));
  const { lanes, asked } = await rank(
    [node("a")],
    allocationOf({}, on("a", { paid: true }), ...free),
    {},
    true,
  );
  expect(lanes).toHaveLength(41);
  expect(asked).toEqual(free.slice(0, MOST_ESTIMATES).map(({ name }) => name));
});

test("the default partition's time limit rules a lane out only if no partition would do", async () => {
  const short = node("gpu", { maxTimeMs: HOUR });
  const allocation = allocationOf({ timeMs: DAY }, { name: "default" });
  expect((await rank([short], allocation)).lanes).toMatchObject([{ eligible: false }]);
  expect((await rank([short, node("long")], allocation)).lanes).toMatchObject([
    { eligible: true, fitsNow: false },
  ]);
});
