import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { describe, type TestContext, test } from "vitest";
import { hasSlurm } from "../support/cluster.ts";
import type { TestFleet } from "../support/fleet.ts";
import { aFleetOnSlurm, copiesOf, isRoot, kill, SLEEPER, SMALL, until, watch } from "../support/real.ts";

const SPEC = { resync: "2s", allocations: { agent: SMALL }, workers: { w: { ...SLEEPER, replicas: 2 } } };

const copies = (fleet: TestFleet) => ["w", "w-2"].map((name) => copiesOf(fleet, name));

describe.skipIf(!hasSlurm).concurrent("nothing is doubled or lost", { timeout: 180_000 }, () => {
  test.for(["salloc", "sbatch"])(
    "when %s reports a time-out and its job arrives later",
    async (holder, context) => {
      const { fleet, everMade } = await aFleetOnSlurm(context);
      fleet.shim(
        holder,
        `rm "$0"; exec 3<&0; (sleep 4; setsid "$REAL" "$@") <&3 >/dev/null 2>&1 &
       echo "${holder}: error: Batch job submission failed: Socket timed out on send/recv operation" >&2; exit 1`,
      );
      await watch(fleet.spec({ allocations: { agent: { ...SMALL, holder } } }));
      await until(() => fleet.allocation()?.ready);
      context.expect(await everMade()).toEqual(["1"]);
    },
  );

  test.for([
    { how: "paused", off: "pause", on: "resume" },
    { how: "restarted", off: "stopController", on: "startController" },
  ] as const)("when the controller is $how for a minute", async ({ off, on }, context) => {
    const { fleet, cluster, everMade } = await aFleetOnSlurm(context);
    await watch(fleet.spec(SPEC));
    const before = copies(fleet);
    await cluster[off]();
    fleet.spec({ ...SPEC, allocations: { agent: SMALL, late: SMALL } });
    await sleep(60_000);
    context.expect(fleet.published()?.stale).toBeDefined();
    await cluster[on]();
    await until(() => fleet.allocation("late")?.ready, 60_000);
    context
      .expect([await everMade(), fleet.allocation("agent")?.jobId, copies(fleet)])
      .toEqual([["1", "2"], "1", before]);
  });

  const damages: Record<string, (fleet: TestFleet) => void> = {
    "the tmux socket is deleted": (fleet) => {
      for (const file of filesIn(join(fleet.root, "tmux"))) if (statSync(file).isSocket()) rmSync(file);
    },
    "all of the tmux folder is deleted": (fleet) => {
      for (const name of readdirSync(join(fleet.root, "tmux")))
        rmSync(join(fleet.root, "tmux", name), { recursive: true });
    },
    "the state folder is deleted": (fleet) =>
      rmSync(join(fleet.home, ".local"), { recursive: true, maxRetries: 5 }),
    "the state folder is damaged": (fleet) => {
      for (const file of filesIn(join(fleet.home, ".local"))) writeFileSync(file, '{"version":1,"alloc\0\0');
    },
  };

  test.for(Object.keys(damages))("when %s, with a watcher live and without", async (name, context) => {
    const { fleet, everMade } = await aFleetOnSlurm(context);
    const watcher = await watch(fleet.spec(SPEC));
    const before = copies(fleet);
    damages[name]?.(fleet);
    await sleep(4000);
    const status = await fleet.status();
    context
      .expect([status.watcher?.pid, status.allocations[0]?.jobId, copies(fleet)])
      .toEqual([watcher.pid, "1", before]);
    await killAndSeeRestart(fleet, context);

    const later = copies(fleet);
    kill(watcher.pid);
    await watcher.ended;
    damages[name]?.(fleet);
    await fleet.ok("--wait");
    context.expect([await everMade(), copies(fleet)]).toEqual([["1"], later]);
  });

  test.skipIf(!isRoot)("when the disk is full", async (context) => {
    const { fleet, everMade } = await aFleetOnSlurm(context);
    const disk = join(fleet.home, ".local");
    await execa("mount", ["--mkdir", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk]);
    context.onTestFinished(async () => {
      await execa("umount", ["--lazy", disk]);
    });
    await watch(fleet.spec(SPEC));
    await fleet.exec("dd", ["if=/dev/zero", `of=${disk}/filler`]);
    await killAndSeeRestart(fleet, context);
    await fleet.exec("scancel", ["1"]);
    await sleep(3000);
    context.expect(await everMade()).toEqual(["1"]);
    context.expect((await fleet.run(["stop", "w"])).stderr).toMatch(/cannot be written.*space/);

    rmSync(join(disk, "filler"));
    await until(() => fleet.allocation()?.jobId === "2" && fleet.allocation()?.ready);
    context.expect([await everMade(), copies(fleet).map(({ length }) => length)]).toEqual([
      ["1", "2"],
      [1, 1],
    ]);
  });
});

async function killAndSeeRestart(fleet: TestFleet, { expect }: TestContext): Promise<void> {
  const [old] = copiesOf(fleet, "w");
  kill(old);
  await until(() => copiesOf(fleet, "w").some((pid) => pid !== old));
  expect(copiesOf(fleet, "w")).toHaveLength(1);
}

function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => !entry.isDirectory()).map((entry) => join(entry.parentPath, entry.name));
}
