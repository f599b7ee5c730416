import { describe, expect, test } from "vitest";
import type { Call } from "../../../src/slurm/call.ts";
import { estimateStart } from "../../../src/slurm/estimate.ts";
import { parseGpus } from "../../../src/slurm/gres.ts";
import { listNodes, parseNodes } from "../../../src/slurm/nodes.ts";
import { DAY, HOUR } from "../../../src/system/clock.ts";
import type { RunResult } from "../../../src/system/run.ts";
import { laneOf } from "./fixtures.ts";

const row = (state = "idle", available = "up") =>
  `n1|gpu|${available}|infinite|${state}|0/8/0/8|1000|0|(null)|(null)|(null)|`;

const answering =
  (result: Partial<RunResult>): Call =>
  async () => ({ outcome: "ok", exitCode: 0, stdout: "", stderr: "", ...result });

describe("GRES", () => {
  test.each<[string, string, Record<string, [total: number, free: number]>]>([
    ["(null)", "(null)", {}],
    ["scratch:900G", "scratch:0", {}],
    ["gpumem:no_consume:80G", "gpumem:0", {}],
    ["gpu:6(S:0-1)", "gpu:(null):2(IDX:1,3)", { "": [6, 4] }],
    ["gpu:2", "gpu:0", { "": [2, 2] }],
    ["gpu:v100:2", "gpu:v100:0(IDX:N/A)", { v100: [2, 2] }],
    ["gpu:2080:4(S:0,1),gpumem:44G", "gpu:2080:3(IDX:0,2-3),gpumem:11G", { 2080: [4, 1] }],
    ["gpu:SXM_H100_80GB:8(S:0-1)", "gpu:SXM_H100_80GB:8(IDX:0-7)", { SXM_H100_80GB: [8, 0] }],
    [
      "gpu:h100_2g.20gb:6,gpu:h100:2",
      "gpu:h100_2g.20gb:1(IDX:0),gpu:h100:0(IDX:N/A)",
      { "h100_2g.20gb": [6, 5], h100: [2, 2] },
    ],
    ["fs:home:no_consume:1,gpu:l4:2(S:0),viz:no_consume:1", "gpu:l4:1(IDX:1),viz:0", { l4: [2, 1] }],
    ["gpu:t4:no_consume:1", "gpu:t4:0", { t4: [1, 1] }],
    ["gpu:l4:2(S:0),gpu:l4:2(S:1)", "gpu:3", { l4: [4, 1] }],
    ["gpu:l4:1,shard:l", "", { l4: [1, 1] }],
    ["gpu:l4:4,shard:l4:32", "gpu:l4:1(IDX:0),shard:l4:3(0/8,2/8,1/8,0/8)", { l4: [4, 1] }],
    ["gpu:l4:4,shard:32", "gpu:l4:0(IDX:N/A),shard:9", { l4: [4, 2] }],
    ["gpu:l4:2,mps:200", "gpu:l4:0(IDX:N/A),mps:l4:50(IDX:0)", { l4: [2, 1] }],
  ])("%s less %s", (configured, used, expected) => {
    const found = Object.entries(parseGpus(configured, used)).map(([type, { total, free }]) => [
      type,
      [total, free],
    ]);
    expect(Object.fromEntries(found)).toEqual(expected);
  });
});

describe("sinfo", () => {
  test("a row is read whole, after a site's banner", () => {
    const line =
      "g-01|long*|up|7-00:00:00|mixed|24/40/0/64|512000|12000|gpu:l4:4(S:0-1)|gpu:l4:1(IDX:2)|ib,avx512|";
    expect(parseNodes(`Welcome | please be kind\n${line}\n`)).toEqual([
      {
        name: "g-01",
        partition: "long",
        defaultPartition: true,
        maxTimeMs: 7 * DAY,
        usable: true,
        features: ["ib", "avx512"],
        cpus: { total: 64, free: 40 },
        memoryMb: { total: 512000, free: 500000 },
        gpus: { l4: { total: 4, free: 3 } },
      },
    ]);
  });

  test.each("idle mixed allocated completing planned mixed- idle~ idle# allocated+ mix".split(" "))(
    "%s takes jobs",
    (state) => {
      expect(parseNodes(row(state))[0]?.usable).toBe(true);
    },
  );

  test.each(
    "idle* idle% idle! mixed$ mixed@ idle^ down down# down~ drained draining inval maint reserved future fail blocked idle+drain novel".split(
      " ",
    ),
  )("%s takes none", (state) => {
    expect(parseNodes(row(state))[0]?.usable).toBe(false);
  });

  test.each(["down", "drain", "inact"])("a partition that is %s closes its idle nodes", (available) => {
    expect(parseNodes(row("idle", available))[0]?.usable).toBe(false);
  });

  test.each<Partial<RunResult>>([
    { stdout: "" },
    { stdout: "<html>Bad gateway</html>" },
    { stdout: `${row()}\nn2|gpu|up|infin` },
    { stdout: row(), stderr: "sinfo: error: Invalid job format specification: GresUsed" },
    { outcome: "killed", stdout: row() },
  ])("%j is no snapshot", async (result) => {
    await expect(listNodes(answering(result))).rejects.toMatchObject({ name: "SlurmError" });
  });
});

describe("sbatch --test-only", () => {
  const estimate = (result: Partial<RunResult>) =>
    estimateStart(answering(result), { gpus: 0, nodes: 1, timeMs: HOUR }, laneOf({ name: "a" }), {});

  test.each([
    ["1900000000", 1_900_000_000_000],
    ["2030-03-04T05:06:07", new Date(2030, 2, 4, 5, 6, 7).getTime()],
    ["2030-03-04T05:06:07 a", new Date(2030, 2, 4, 5, 6, 7).getTime()],
  ])("a start at %s", async (time, at) => {
    const stderr = `sbatch: hello\nsbatch: Job 7 to start at ${time} using 1 processors on nodes n1 in partition cpu`;
    expect(await estimate({ stderr })).toEqual({ outcome: "starts", at });
  });

  test.each([
    [
      "sbatch: error: QOSMaxSubmitJobPerUserLimit\nallocation failure: Job violates accounting/QOS policy",
      "none",
    ],
    [
      "sbatch: error: QOSMaxWallDurationPerJobLimit\nallocation failure: Job violates accounting/QOS policy",
      "refused",
    ],
    ["allocation failure: Invalid account or account/partition combination specified", "refused"],
    ["allocation failure: Unable to contact slurm controller (connect failure)", "none"],
    ["allocation failure: Socket timed out on send/recv operation", "none"],
  ])("%j is %s", async (stderr, outcome) => {
    expect(await estimate({ outcome: "failed", exitCode: 1, stderr })).toMatchObject({ outcome });
  });

  test.each(["ok", "killed", "missing"] as const)(
    "silence from a call that was %s is no estimate",
    async (outcome) => {
      expect(await estimate({ outcome })).toMatchObject({ outcome: "none" });
    },
  );
});
