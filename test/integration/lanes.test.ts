import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { rankLanes } from "../../src/lanes/rank.ts";
import { type Call, slurmCaller } from "../../src/slurm/call.ts";
import { estimateStart } from "../../src/slurm/estimate.ts";
import { listNodes } from "../../src/slurm/nodes.ts";
import { BUILT_IN_INTENTS } from "../../src/spec/intents.ts";
import type { AllocationSpec } from "../../src/spec/types.ts";
import { DAY, HOUR } from "../../src/system/clock.ts";
import { type Cluster, hasSlurm, startCluster } from "../support/cluster.ts";
import { allocationOf } from "../unit/lanes/fixtures.ts";

const gpuLane = (gpuType: string) => ({ name: gpuType, gpuType });
const onPartition = (partition: string) => ({ name: partition, partition });

describe.skipIf(!hasSlurm)("lanes on real Slurm", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster();
  });
  afterEach(() => cluster.cancelAll());
  afterAll(() => cluster?.stop());

  const caller = (TZ?: string) => slurmCaller({ ...process.env, ...cluster.env, TZ });

  const rank = (allocation: AllocationSpec, call: Call = caller()) =>
    rankLanes(
      { nodes: () => listNodes(call), estimate: (size, lane) => estimateStart(call, size, lane, {}) },
      allocation,
      Date.now(),
      { thorough: true },
    );

  test("with every MI300X taken, MI308X ranks first", async () => {
    await cluster.slurm(
      "salloc",
      "--no-shell",
      "--gres=gpu:gfx942-mi300x:2",
      "-c4",
      "--mem=1000",
      "--time=60",
    );
    expect((await listNodes(caller())).find(({ name }) => name === "n300x")).toEqual({
      name: "n300x",
      partition: "gpu",
      defaultPartition: true,
      maxTimeMs: 2 * DAY,
      usable: true,
      features: [],
      cpus: { total: 128, free: 124 },
      memoryMb: { total: 3_000_000, free: 2_999_000 },
      gpus: { "gfx942-mi300x": { total: 2, free: 0 } },
    });
    const size = { gpus: 1, cpus: 32, memoryMb: 1024 ** 2, timeMs: 12 * HOUR };
    const lanes = await rank(
      allocationOf(size, gpuLane("absent"), gpuLane("gfx942-mi300x"), gpuLane("gfx942-mi308x")),
    );
    expect(lanes).toMatchObject([
      { name: "gfx942-mi308x", fitsNow: true },
      { name: "gfx942-mi300x", fitsNow: false, eligible: true },
      { name: "absent", eligible: false },
    ]);
    expect(lanes[1]?.waitSeconds).toBeGreaterThan(30 * 60);
  });

  test.each(["UTC", "Pacific/Kiritimati", "America/Los_Angeles", "Asia/Kathmandu"])(
    "each CPU intent gets estimates in %s",
    async (zone) => {
      for (const intent of ["cpu-small", "cpu-mid", "cpu-bigmem"]) {
        const { cpus, memory, time } = BUILT_IN_INTENTS.get(intent) ?? expect.unreachable();
        const allocation = allocationOf(
          { cpus, memoryMb: memory, timeMs: time },
          onPartition("gpu"),
          onPartition("cpu"),
          onPartition("spare"),
        );
        const lanes = await rank(allocation, caller(zone));
        expect(lanes.map(({ name }) => name)).toEqual(["cpu", "spare", "gpu"]);
        for (const { reason } of lanes) expect(reason).toContain("Slurm expects a start at once");

        // A wait is never negative, which would hide a start that was read hours too early.
        const asked = Date.now();
        const estimate = await estimateStart(caller(zone), allocation, allocation.lanes[0], {});
        expect(estimate.outcome === "starts" && estimate.at).toBeGreaterThan(asked - HOUR / 4);
      }
    },
  );

  test("a drained node or a closed partition makes a lane slow, and a mistyped partition ineligible", async () => {
    await cluster.slurm("scontrol", "update", "NodeName=ncpu1", "State=DRAIN", "Reason=test");
    await cluster.slurm("scontrol", "update", "PartitionName=spare", "State=DOWN");
    try {
      const lanes = await rank(
        allocationOf({}, onPartition("typo"), onPartition("cpu"), onPartition("spare"), onPartition("gpu")),
      );
      expect(lanes.map(({ eligible, fitsNow }) => [eligible, fitsNow])).toEqual([
        [true, true],
        [true, false],
        [true, false],
        [false, false],
      ]);
      expect([lanes[0]?.name, lanes[3]?.name]).toEqual(["gpu", "typo"]);
    } finally {
      await cluster.slurm("scontrol", "update", "NodeName=ncpu1", "State=RESUME");
      await cluster.slurm("scontrol", "update", "PartitionName=spare", "State=UP");
    }
  });
});
