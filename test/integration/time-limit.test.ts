import { setTimeout as sleep } from "node:timers/promises";
import { describe, test } from "vitest";
import { hasAccounting, hasSlurm } from "../support/cluster.ts";
import { aFleetOnSlurm, isRoot, NOBODY, SMALL, until, watch } from "../support/real.ts";

/** Slurm's shortest limit is a minute, and it looks for jobs past theirs every 30 s. */
const A_REAL_TIME_OUT_MS = 150_000;

const lasting = (settings: object) => ({ allocations: { agent: { ...SMALL, time: "1m", ...settings } } });

describe.skipIf(!hasSlurm).concurrent("at the time limit", { timeout: A_REAL_TIME_OUT_MS + 30_000 }, () => {
  test("a job that is not renewed is replaced", async (context) => {
    const { fleet, jobs } = await aFleetOnSlurm(context, { uid: isRoot ? NOBODY : undefined });
    await watch(fleet.spec(lasting({ renewBefore: "never" })));
    await until(() => fleet.allocation()?.jobId === "2" && fleet.allocation()?.ready, A_REAL_TIME_OUT_MS);
    context.expect(await jobs()).toEqual(["2 agent R"]);
    context.expect(fleet.events().map(({ message }) => message)).toContain("Job 1 reached its time limit.");
  });

  test("three rollovers leave no moment without a job of that name, and fail no command", async (context) => {
    const { fleet, cluster, jobs } = await aFleetOnSlurm(context);
    await watch(fleet.spec(lasting({ renewBefore: "52s" })));
    const over = () => Number(fleet.allocation()?.jobId) > 3 && !fleet.allocation()?.draining;
    const repeat = async (attempt: () => Promise<string | undefined>) => {
      const failures = new Set<string | undefined>();
      let count = 0;
      for (; !over(); count++) failures.add(await attempt());
      return { failures: [...failures].filter((one) => one !== undefined), tried: count > 3 };
    };
    const results = await Promise.all([
      repeat(async () =>
        (await cluster.slurm("squeue", "-h", "--name=agent", "-t", "R")) ? undefined : "no job",
      ),
      repeat(async () => {
        const { exitCode, stderr } = await fleet.run(["exec", "--", "sleep", "0.5"]);
        return exitCode === 0 ? undefined : stderr;
      }),
    ]);
    context.expect(results).toEqual([0, 1].map(() => ({ failures: [], tried: true })));
    context.expect((await jobs())[0]).toMatch(/^\d+ agent R$/);
  });

  test("a command that is running finishes in the predecessor", async (context) => {
    const { fleet, jobs } = await aFleetOnSlurm(context);
    await watch(fleet.spec(lasting({ time: "2m", renewBefore: "115s" })));
    const build = fleet.exec("srun", ["--jobid=1", "sh", "-c", "until [ -e done ]; do sleep 0.2; done"]);
    await until(async () => (await jobs()).join() === "1 agent-draining R,2 agent R");
    await sleep(8000);
    await fleet.exec("touch", ["done"]);
    context.expect((await build).exitCode).toBe(0);
    await until(async () => !(await jobs()).some((job) => job.startsWith("1 ")));
  });

  describe.skipIf(!hasAccounting)("with accounting", () => {
    test.for(["MaxJobsPerUser", "MaxSubmitJobsPerUser"])(
      "%s=1 neither loops nor deadlocks",
      async (limit, context) => {
        const { fleet, cluster, jobs } = await aFleetOnSlurm(context, { slurm: { accounting: true } });
        await cluster.slurm("sacctmgr", "-i", "modify", "qos", "normal", "set", `${limit}=1`);
        const submits = fleet.countCalls("salloc");
        await watch(fleet.spec(lasting({ renewBefore: "30s" })));
        const seen = new Set<string | undefined>();
        await until(() => {
          const { ready, jobId, successor } = fleet.allocation() ?? {};
          seen.add(successor?.message);
          return ready && jobId !== "1";
        }, A_REAL_TIME_OUT_MS);
        await until(async () => /^\d+ agent R$/.test((await jobs()).join()));
        context
          .expect(JSON.stringify([...seen, fleet.events()]))
          .toMatch(/as many jobs as you may|MaxSubmit/);
        context.expect(submits().length).toBeLessThanOrEqual(limit === "MaxJobsPerUser" ? 2 : 9);
      },
    );

    test.skipIf(!isRoot)(
      "another user's cancel stalls it until `start`, and one's own does not",
      async (context) => {
        const { fleet, cluster, jobs } = await aFleetOnSlurm(context, {
          uid: NOBODY,
          slurm: { accounting: true },
        });
        await cluster.slurm("sacctmgr", "-i", "add", "user", "nobody", "account=lab");
        await until(async () =>
          (await cluster.slurm("scontrol", "show", "assoc_mgr")).includes("UserName=nobody"),
        );
        await watch(fleet.spec({ allocations: { agent: SMALL } }));
        await fleet.exec("scancel", ["1"]);
        await until(async () => (await jobs()).join() === "2 agent R" && fleet.allocation()?.jobId === "2");
        await cluster.slurm("scancel", "2");
        await until(() => fleet.allocation()?.state === "stalled");
        await sleep(2000);
        context
          .expect([fleet.allocation()?.message, await jobs()])
          .toEqual([context.expect.stringContaining("root"), []]);
        await fleet.ok("start", "agent");
        await until(async () => (await jobs()).join() === "3 agent R");
      },
    );
  });
});
