import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { RankedLane } from "../../src/lanes/types.ts";
import { type Cluster, hasSlurm } from "../support/cluster.ts";
import { SMALL, until } from "../support/real.ts";
import { shareCluster } from "../support/shared-cluster.ts";

const WHICH_NODE = ["exec", "--", "printenv", "SLURMD_NODENAME"];

const LANES = [{ partition: "spare" }, { partition: "cpu" }];

const fill = (cluster: Cluster, partition: string) =>
  cluster.slurm(
    "salloc",
    "--no-shell",
    "--exclusive",
    "--time=60",
    `--partition=${partition}`,
    `--job-name=${partition}`,
  );

describe.skipIf(!hasSlurm)("lanes", () => {
  const onSlurm = shareCluster();

  test("with every MI300X taken, the example spec is granted an MI308X", async (context) => {
    const { fleet, cluster } = onSlurm(context);
    await cluster.slurm("salloc", "--no-shell", "--gres=gpu:gfx942-mi300x:2", "--time=60");
    fleet.spec(readFileSync("specs/rocm-on-demand.yaml", "utf8"));
    const table = await fleet.ok("lanes");
    expect(table).toMatch(
      /^1 +gfx942-mi308x .* now .*\n2 +gfx950-mi355x .*\n3 +gfx942-mi300x .*no node has/m,
    );
    expect(await fleet.ok(...WHICH_NODE)).toBe("n308x");
  });

  test("each CPU intent is ranked with estimates, whatever the time zone", async (context) => {
    const { fleet, cluster } = onSlurm(context);
    await fill(cluster, "spare");
    const zones = {
      "cpu-small": "Pacific/Kiritimati",
      "cpu-mid": "America/Los_Angeles",
      "cpu-bigmem": "Asia/Kathmandu",
    };
    fleet.spec({
      allocations: Object.fromEntries(Object.keys(zones).map((intent) => [intent, { intent, lanes: LANES }])),
    });
    for (const [intent, TZ] of Object.entries(zones)) {
      const lanes: RankedLane[] = JSON.parse(
        (await fleet.run(["lanes", intent, "--json"], { env: { TZ } })).stdout,
      );
      const inHours = lanes.map(({ name, gpuType, waitSeconds }) => [
        name,
        gpuType,
        Math.round((waitSeconds ?? NaN) / 900) / 4,
      ]);
      expect(inHours).toEqual([
        ["cpu", null, 0],
        ["spare", null, 1],
      ]);
    }
  });

  test("a starved request moves to a lane that comes free", async (context) => {
    const { fleet, cluster, jobs } = onSlurm(context);
    await fill(cluster, "spare");
    await fill(cluster, "cpu");
    fleet.spec({
      allocations: { agent: { ...SMALL, mode: "on-demand", switchLaneAfter: "2s", lanes: LANES } },
    });
    const waiting = fleet.run(WHICH_NODE);
    const lane = await until(() => fleet.allocation()?.state === "pending" && fleet.allocation()?.lane);
    await cluster.slurm("scancel", `--name=${lane === "spare" ? "cpu" : "spare"}`);
    expect((await waiting).stdout).toBe(lane === "spare" ? "ncpu1" : "ncpu2");
    await until(async () =>
      /^\d+ agent R$/.test((await jobs()).filter((job) => job.includes("agent")).join()),
    );
  });

  test("a paid lane is used only after paidAfter", async (context) => {
    const { fleet, cluster } = onSlurm(context);
    await fill(cluster, "spare");
    const lanes = [{ partition: "cpu", paid: true }, { partition: "spare" }];
    const spec = (paidAfter: string) =>
      fleet.spec({ allocations: { agent: { ...SMALL, mode: "on-demand", paidAfter, lanes } } });
    spec("1h");
    const waiting = fleet.run(WHICH_NODE);
    await until(() => fleet.allocation()?.reason === "Resources");
    expect(fleet.allocation()?.lane).toBe("spare");
    spec("2s");
    expect((await waiting).stdout).toBe("ncpu1");
  });
});
