import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { hasSlurm } from "../support/cluster.ts";
import type { TestFleet } from "../support/fleet.ts";
import { aFleet, aFleetOnSlurm, until } from "../support/real.ts";

const WHOLE_PLAY =
  /was cancelled[^]*allocation is back[^]*killed by signal 9[^]*worker is back[^]*All is well/;

/** Files of the user's, and scratch folders, once no process is left. */
async function leftOf(fleet: TestFleet): Promise<string[]> {
  await until(() => fleet.processes().length === 0, 10_000);
  return [...readdirSync(fleet.home), ...readdirSync(join(fleet.root, "tmux"))];
}

describe.concurrent("demo", () => {
  test("without Slurm plays on the simulated cluster, and says so", async (context) => {
    const fleet = aFleet(context);
    const text = await fleet.ok("demo");
    context.expect(text).toMatch(/^This demo uses a simulated Slurm cluster, because squeue is not on PATH/);
    context.expect(text).toMatch(WHOLE_PLAY);
    context.expect(await leftOf(fleet)).toEqual([]);
  });

  test("leaves nothing when its reader goes away", async (context) => {
    const fleet = aFleet(context);
    await fleet.exec("sh", ["-c", '"$0" "$1" demo | head -n 12', process.execPath, fleet.command]);
    context.expect(await leftOf(fleet)).toEqual([]);
  });

  test.skipIf(!hasSlurm)("plays on the real cluster where a controller answers", async (context) => {
    const { fleet, jobs, everMade } = await aFleetOnSlurm(context);
    const text = await fleet.ok("demo");
    context.expect(text).toMatch(/^This demo uses the real Slurm cluster/);
    context.expect(text).toMatch(WHOLE_PLAY);
    context.expect([await everMade(), await jobs(), await leftOf(fleet)]).toEqual([["1", "2"], [], []]);
  });

  test.skipIf(!hasSlurm)("on a busy queue withdraws its request, at Ctrl-C or by itself", async (context) => {
    const { expect } = context;
    const { fleet, cluster, jobs } = await aFleetOnSlurm(context);
    await cluster.slurm("scontrol", "update", "PartitionName=gpu", "State=DOWN");
    const interrupted = fleet.run(["demo"]);
    await until(async () => (await jobs()).length === 1);
    interrupted.kill("SIGINT");
    expect((await interrupted).exitCode).toBe(130);
    expect([await jobs(), await leftOf(fleet)]).toEqual([[], []]);

    const text = await fleet.ok("demo");
    expect(text).toMatch(/real cluster has no job for it now[^]*uses a simulated Slurm cluster/);
    expect(text).toMatch(WHOLE_PLAY);
    expect([await jobs(), await leftOf(fleet)]).toEqual([[], []]);
  });
});
