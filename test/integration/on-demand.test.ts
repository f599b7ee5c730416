import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasSlurm } from "../support/cluster.ts";
import { copiesOf, SLEEPER, SMALL, until, watch } from "../support/real.ts";
import { shareCluster } from "../support/shared-cluster.ts";

const ON_DEMAND = { ...SMALL, mode: "on-demand" };

const WHICH_JOB = ["--", "printenv", "SLURM_JOB_ID"];

describe.skipIf(!hasSlurm)("an on-demand allocation", () => {
  const onSlurm = shareCluster({ config: ["MessageTimeout=3"] });

  test("is one job for 20 callers at once, starts no worker, and goes with its tender", async (context) => {
    const { fleet, jobs, everMade } = onSlurm(context);
    const spec = (releaseAfterIdle: string) =>
      fleet.spec({ allocations: { agent: { ...ON_DEMAND, releaseAfterIdle } }, workers: { w: SLEEPER } });
    spec("1h");
    const outputs = await Promise.all(Array.from({ length: 20 }, () => fleet.ok("exec", ...WHICH_JOB)));
    expect(new Set(outputs)).toEqual(new Set(["1"]));
    expect(await fleet.ok("jobid")).toBe("1");
    expect([await everMade(), copiesOf(fleet, "w")]).toEqual([["1"], []]);

    spec("1s");
    await until(async () => (await jobs()).length === 0 && fleet.processes().length === 0);
  });

  test("is kept by short plain srun calls, and released without them", async (context) => {
    const { fleet, jobs } = onSlurm(context);
    await watch(fleet.spec({ allocations: { agent: { ...ON_DEMAND, releaseAfterIdle: "3s" } } }));
    expect(await jobs()).toEqual([]);
    const id = await fleet.ok("jobid");
    const useIt = `for n in $(seq 12); do srun --jobid=${id} true || exit; sleep 0.5; done`;
    expect((await fleet.exec("sh", ["-c", useIt])).exitCode).toBe(0);
    expect(await jobs()).toEqual([`${id} agent R`]);
    await until(() => fleet.allocation()?.state === "idle");
    expect(await jobs()).toEqual([]);
  });

  test("says why it waits, gives up at --timeout, and keeps its place", async (context) => {
    const { fleet, cluster, jobs } = onSlurm(context);
    await cluster.slurm("salloc", "--no-shell", "--partition=cpu", "--exclusive", "--time=120", "-Jbusy");
    fleet.spec({ allocations: { agent: { ...ON_DEMAND, partition: "cpu" } } });
    const waiting = fleet.run(["exec", ...WHICH_JOB]);
    let said = "";
    waiting.stderr.on("data", (chunk) => (said += chunk));
    await until(() => /waiting for resources.*expects a start at/.test(said));
    const pending = fleet.allocation()?.jobId;

    const late = await fleet.run(["exec", "--timeout", "1s", "--", "touch", "ran"]);
    expect(late).toMatchObject({ exitCode: 125, stderr: expect.stringContaining("No job after 1s.") });
    expect(await jobs()).toContain(`${pending} agent PD`);
    await cluster.slurm("scancel", "--name=busy");
    expect(await waiting).toMatchObject({ exitCode: 0, stdout: pending });
    expect(existsSync(join(fleet.home, "ran"))).toBe(false);
  });

  test("uses a job of its name that a script made, until --needs asks for more time", async (context) => {
    const { fleet, cluster, jobs } = onSlurm(context);
    await cluster.slurm("salloc", "--no-shell", "--job-name=agent", "--cpus-per-task=32", "--time=10");
    const id = await cluster.slurm("squeue", "--noheader", "--format=%i");
    fleet.spec({ allocations: { agent: ON_DEMAND } });
    expect(await fleet.ok("exec", "printenv", "SLURM_JOB_ID", "SLURM_CPUS_PER_TASK")).toBe(`${id}\n32`);
    const longer = await fleet.ok("exec", "--needs", "1h", ...WHICH_JOB);
    expect(await jobs()).toEqual([`${id} agent R`, `${longer} agent-next R`].sort());
  });

  test("fails, and runs nothing here, when Slurm refuses or is down", async (context) => {
    const { fleet, cluster } = onSlurm(context);
    fleet.spec({ allocations: { good: ON_DEMAND, bad: { ...ON_DEMAND, partition: "absent" } } });
    const fails = async (cause: RegExp, ...flags: string[]) => {
      const stderr = expect.stringMatching(cause);
      expect(await fleet.run(["exec", ...flags, "--", "echo", "ran"])).toMatchObject({
        exitCode: 125,
        stdout: "",
        stderr,
      });
    };
    await fails(/Say which allocation: good, bad/);
    await fails(/bad is stalled.*partition/, "-a", "bad");
    await fleet.ok("exec", "-a", "good", "--", "true");
    await cluster.stopController();
    context.onTestFinished(() => cluster.startController());
    await Promise.all(
      [
        ["-a", "good"],
        ["-a", "bad"],
        ["--standalone", "--cpus", "1"],
      ].map((flags) => fails(/Unable to contact/, ...flags)),
    );
    expect((await fleet.run(["lanes", "good"])).exitCode).toBe(1);
  });
});
