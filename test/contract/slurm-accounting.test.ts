import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Cluster, hasAccounting, startCluster } from "../support/cluster.ts";
import { eventually, loginNode, request, running, submitted } from "./slurm-support.ts";

const NOBODY = 65_534;

describe.skipIf(!hasAccounting)("a real cluster with accounting", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster({ accounting: true });
  });
  afterAll(() => cluster.stop());

  const limit = (...settings: string[]) =>
    cluster.slurm("sacctmgr", "-i", "modify", "qos", "normal", "set", ...settings);

  // Only root can act as a second user.
  test.runIf(process.getuid?.() === 0)("our own cancel is told from an operator's", async () => {
    await cluster.slurm("sacctmgr", "-i", "add", "user", "nobody", "account=lab", "adminlevel=operator");
    const slurm = loginNode(cluster).connect();
    const [ours, theirs] = [await running(slurm, { jobName: "a" }), await running(slurm, { jobName: "b" })];
    expect(await slurm.canceller(ours)).toEqual({ by: "notYet" });
    await slurm.cancel(ours);
    await execa("scancel", [theirs], { env: cluster.env, uid: NOBODY, gid: NOBODY, cwd: "/" });
    await expect.poll(() => slurm.canceller(ours)).toEqual({ by: "us" });
    await expect.poll(() => slurm.canceller(theirs)).toEqual({ by: "other", user: "nobody" });
  });

  test("limits that clear are told from those that never do", async () => {
    await limit("MaxJobsPerUser=1", "MaxSubmitJobsPerUser=2", "MaxWall=120", "Flags=DenyOnLimit");
    const slurm = loginNode(cluster).connect();
    expect(await slurm.submit(request({ size: { timeMs: 10 ** 7 } }))).toEqual({
      outcome: "refused",
      message: expect.stringContaining("QOSMaxWallDurationPerJobLimit"),
    });
    await running(slurm);
    const next = await submitted(slurm, { jobName: "build-next" });
    await eventually(slurm, next, { wait: { reason: "QOSMaxJobsPerUserLimit", outlook: "clears" } });
    for (const holder of ["salloc", "sbatch"] as const) {
      expect(await slurm.submit(request({ holder, jobName: "third" }))).toMatchObject({ outcome: "limit" });
    }
  });
});
