import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { ownStepCommand } from "../../src/slurm/own-steps.ts";
import { OWN_STEP } from "../../src/slurm/step.ts";
import { HOUR } from "../../src/system/clock.ts";
import { type Cluster, hasSlurm, startCluster } from "../support/cluster.ts";
import { jobOf, loginNode, running, startStep, stepNames } from "./slurm-support.ts";

describe.skipIf(!hasSlurm)("steps in a real job", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster();
  });
  afterAll(() => cluster.stop());

  async function setUp() {
    const login = loginNode(cluster);
    const slurm = login.connect();
    const id = await running(slurm, { size: { gpus: 1 } });
    const steps = () => stepNames(cluster, id);
    return { login, slurm, id, steps };
  }

  test("one sleeping step is kept, blocks no other, and comes back when it is killed", async () => {
    const { slurm, id, steps } = await setUp();
    const wake = vi.fn();
    slurm.watch([id], () => {});
    slurm.watch([id], wake);
    await expect.poll(steps).toEqual([OWN_STEP]);
    expect(await cluster.slurm("srun", `--jobid=${id}`, "printenv", "SLURM_STEP_GPUS")).toBe("0");

    await cluster.slurm("scancel", "--signal=KILL", `${id}.0`);
    await expect.poll(() => wake).toHaveBeenCalled();
    await expect.poll(() => cluster.slurm("squeue", "--steps", "--noheader", "--format=%i")).toBe(`${id}.2`);
    slurm.watch([], wake);
    await expect.poll(steps).toEqual([]);
  });

  test("a sleeping step ends by itself when the process that feeds it is killed", async () => {
    const { id, steps } = await setUp();
    const feeder = execa("sleep", ["600"], { reject: false, buffer: false });
    const [srun, ...args] = ownStepCommand(id);
    const step = execa(srun, args, { env: cluster.env, input: feeder.stdout });
    await expect.poll(steps).toEqual([OWN_STEP]);
    feeder.kill("SIGKILL");
    await step;
    await expect.poll(steps).toEqual([]);
  });

  test("an earlier watcher's steps are not use, and an idle job costs no squeue call", async () => {
    const { login, slurm, id, steps } = await setUp();
    slurm.watch([id], () => {});
    await expect.poll(steps).toEqual([OWN_STEP]);
    await slurm.usage(id);
    await slurm.close();
    const calls = login.count("squeue");
    expect(await login.connect().usage(id)).toMatchObject({ used: false });
    expect(calls()).toBe(0);
  });

  test("where no probe can run, the listing decides", async () => {
    const { login, slurm, id } = await setUp();
    login.wrap("srun", "exit 1");
    const idle = await slurm.usage(id);
    expect(idle).toMatchObject({ used: false });
    await startStep(cluster, id, "batch");
    expect(await slurm.usage(id, idle)).toMatchObject({ used: true, steps: ["batch"] });
  });

  test("wake-ups go on until a job that is slow to clean up shows how it ended", async () => {
    const { slurm, id } = await setUp();
    const step = await startStep(cluster, id, "slow", "trap '' TERM");
    await slurm.cancel(id);
    let job = await jobOf(slurm, id);
    expect(job).toMatchObject({ state: "COMPLETING", phase: "ended", ending: "unknown" });
    slurm.watch([], () => void jobOf(slurm, id).then((seen) => (job = seen)));
    await step.end();
    await expect.poll(() => job?.ending).toBe("cancelled");
  });

  test("a step gets TERM and its grace, which may be longer than Slurm's KillWait", async () => {
    const { slurm, id } = await setUp();
    const step = await startStep(cluster, id, "w", `trap 'trap "" TERM; sleep 2.5; echo saved; exit' TERM`);
    await slurm.endSteps("w", HOUR);
    expect(await step.ended).toContain("saved");
  });

  test("steps that ignore TERM are killed after the grace, and their callers share each call", async () => {
    const { login, slurm, id, steps } = await setUp();
    const names = ["w-1", "w-2", "w-3"];
    await Promise.all(names.map((name) => startStep(cluster, id, name, "trap '' TERM")));
    const signals = login.count("scancel");
    await Promise.all(names.map((name) => slurm.endSteps(name, 0)));
    expect(await steps()).toEqual([]);
    expect(signals()).toBeLessThan(2 * names.length);

    const listings = login.count("squeue");
    await Promise.all(Array.from({ length: 100 }, (_, index) => slurm.endSteps(`gone-${index}`, 0)));
    expect(listings()).toBe(1);
  });
});
