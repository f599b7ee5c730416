import { join } from "node:path";
import { describe, test } from "vitest";
import type { FleetEvent } from "../../src/state/history.ts";
import { readIfPresent } from "../../src/system/files.ts";
import { hasSlurm } from "../support/cluster.ts";
import { aFleet, aFleetOnSlurm, kill, SLEEPER, SMALL, until, watch } from "../support/real.ts";

const MISSING = { command: ["no-such-program"] };

describe.concurrent("notify", () => {
  test.skipIf(!hasSlurm)(
    "is told once of each thing that needs a person, and of nothing else",
    async (context) => {
      const { fleet } = await aFleetOnSlurm(context);
      const told = () =>
        (readIfPresent(join(fleet.home, "told")) ?? "")
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line) as FleetEvent)
          .map(({ name, reason }) => `${name} ${reason}`);
      const spec = {
        notify: "cat >>told",
        allocations: { refused: { ...SMALL, partition: "nope" }, fine: SMALL },
        workers: { missing: MISSING, crashing: { command: "exit 3" }, well: SLEEPER },
      };
      const first = await watch(fleet.spec(spec));
      await until(() => told().length === 3 && fleet.allocation("fine")?.ready);

      // Neither what mends itself, nor a retry, nor a new watcher is news.
      kill(fleet.worker("well")?.pid);
      await fleet.exec("scancel", ["--name=fine"]);
      await until(() => (fleet.worker("crashing")?.failures ?? 0) > 5);
      kill(first.pid);
      await first.ended;
      await watch(fleet);
      await fleet.run(["start", "refused"]);
      await fleet.run(["start", "missing"]);
      fleet.spec("workers: [");
      await until(() => told().includes("default EditRejected"));
      context
        .expect(told().sort())
        .toEqual(["crashing Exited", "default EditRejected", "missing Blocked", "refused Refused"]);
    },
  );

  test.for([
    ["hangs", "touch called; exec sleep 1000", undefined],
    ["fails", "touch called; exit 7", "exited with code 7"],
    ["is missing", ["./no-such-hook"], "could not be run"],
  ] as const)("harms nothing when it %s", async ([, notify, logged], context) => {
    const fleet = aFleet(context);
    await fleet.spec({ notify, workers: { missing: MISSING, well: SLEEPER } }).ok("--watch", "--detach");
    const watcher = (await fleet.status()).watcher;
    await until(async () =>
      logged ? (await fleet.ok("logs")).includes(logged) : readIfPresent(join(fleet.home, "called")) === "",
    );
    kill(await until(() => fleet.worker("well")?.pid));
    await until(() => fleet.worker("well")?.restarts === 1);
    context.expect((await fleet.status()).watcher).toEqual(watcher);
    await fleet.ok("down");
    await until(() => fleet.processes().length === 0, 10_000);
  });
});
