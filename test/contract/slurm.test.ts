import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { SimulatedCluster } from "../../src/simulator/cluster.ts";
import { SlurmError } from "../../src/slurm/error.ts";
import type { Slurm } from "../../src/slurm/types.ts";
import { DAY, HOUR, systemClock } from "../../src/system/clock.ts";
import { type Cluster, hasSlurm, startCluster } from "../support/cluster.ts";
import {
  eventually,
  FLEET,
  jobOf,
  loginNode,
  request,
  running,
  startStep,
  submitted,
  WHOLE_NODE,
} from "./slurm-support.ts";

/** What the cases need of a cluster, beside the port itself. */
interface World {
  connect(fleet?: string): Slurm;
  addStranger(name: string): Promise<string>;
  /** Returns a function that ends it. */
  startStep(jobId: string, name: string): Promise<() => unknown>;
  requeue(jobId: string): unknown;
  duringOutage(act: () => Promise<void>): Promise<void>;
}

describe("the simulator", () => {
  contract(() => {
    const cluster = new SimulatedCluster(systemClock);
    cluster.setAccounting("off");
    return {
      connect(fleet = FLEET) {
        const slurm = cluster.connect(fleet);
        onTestFinished(() => slurm.close());
        return slurm;
      },
      addStranger: async (name) => cluster.addJob({ name }),
      startStep: async (jobId, name) => cluster.startStep(jobId, name),
      requeue: (jobId) => cluster.requeue(jobId),
      duringOutage(act) {
        cluster.setOutage(true);
        return act().finally(() => cluster.setOutage(false));
      },
    };
  });
});

describe.skipIf(!hasSlurm)("real Slurm", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster({ config: ["MessageTimeout=3"] });
  });
  afterAll(() => cluster.stop());

  contract(() => {
    const login = loginNode(cluster);
    return {
      connect: (fleet = FLEET) => login.connect({ fleet }),
      addStranger: (name) =>
        cluster.slurm("sbatch", "--parsable", "--hold", `--job-name=${name}`, "--wrap=true"),
      async startStep(jobId, name) {
        const step = await startStep(cluster, jobId, name);
        return () => step.end();
      },
      requeue: (jobId) => cluster.slurm("scontrol", "requeue", jobId),
      async duringOutage(act) {
        await cluster.stopController();
        await act().finally(() => cluster.startController());
      },
    };
  });
});

function contract(createWorld: () => World): void {
  const setUp = () => {
    const world = createWorld();
    return { world, slurm: world.connect() };
  };

  test.each(["salloc", "sbatch"] as const)(
    "a job held by %s runs as asked, with its mark",
    async (holder) => {
      const { slurm } = setUp();
      const mark = { allocation: "build", generation: 7, revision: "abc", lane: "shared/mi308x: fast" };
      const id = await running(slurm, {
        holder,
        mark,
        size: { gpus: 1, cpus: 4 },
        lane: { gpuType: "gfx942-mi308x" },
      });
      const job = await jobOf(slurm, id);
      expect(job).toMatchObject({ name: "build", state: "RUNNING", started: true, owner: "us", mark });
      expect(job).toMatchObject({ partition: "gpu", nodes: ["n308x"], cpus: 4, gpus: 1 });
      expect(job?.endsAt).toBe((job?.startsAt ?? 0) + HOUR);
      expect([job?.wait, job?.ending]).toEqual([undefined, undefined]);
    },
  );

  test("CPUs and GPUs are counted for each node, and avoided nodes are kept off", async () => {
    const { slurm } = setUp();
    const id = await running(slurm, { size: { nodes: 2, cpus: 3, gpus: 1 }, avoid: ["n300x"] });
    expect(await jobOf(slurm, id)).toMatchObject({ nodes: ["n308x", "n355x"], cpus: 3, gpus: 1 });
  });

  test("a job is ours, another fleet's or a stranger's", async () => {
    const { world, slurm } = setUp();
    const other = await submitted(world.connect("other"), { holder: "sbatch" });
    const stranger = await world.addStranger("build");
    expect(await jobOf(slurm, other)).toMatchObject({ owner: "otherFleet" });
    expect(await jobOf(slurm, stranger)).toMatchObject({ owner: "stranger", holder: "unknown" });
  });

  test("a request waits for room, and its grant is a wake-up", async () => {
    const { slurm } = setUp();
    const first = await running(slurm, { ...WHOLE_NODE, jobName: "first" });
    const id = await submitted(slurm, WHOLE_NODE);
    expect(await jobOf(slurm, id)).toMatchObject({
      phase: "pending",
      started: false,
      holder: "waiting",
      nodes: [],
    });
    await eventually(slurm, id, { wait: { reason: "Resources", outlook: "clears" } });
    const wake = vi.fn();
    slurm.watch([], wake);
    await slurm.cancel(first);
    await expect.poll(() => wake).toHaveBeenCalled();
    await eventually(slurm, id, { phase: "running", holder: "granted" });
  });

  test("a request over the partition's time limit is taken, and can never start", async () => {
    const { slurm } = setUp();
    const id = await submitted(slurm, { holder: "sbatch", size: { timeMs: 3 * DAY } });
    await eventually(slurm, id, { wait: { reason: "PartitionTimeLimit", outlook: "never" } });
    await slurm.cancel(id);
    await eventually(slurm, id, { phase: "ended", ending: "cancelled", started: false });
  });

  test.each(["salloc", "sbatch"] as const)("%s refuses what the cluster does not have", async (holder) => {
    const { slurm } = setUp();
    const before = (await slurm.jobs()).filter((job) => job.phase !== "ended");
    for (const changes of [{ lane: { partition: "nowhere" } }, { size: { gpus: 3 } }]) {
      const submission = await slurm.submit(request({ holder, ...changes }));
      expect(submission).toEqual({
        outcome: "refused",
        message: expect.stringMatching(/partition|configuration/i),
      });
    }
    expect((await slurm.jobs()).filter((job) => job.phase !== "ended")).toEqual(before);
  });

  test("a job's end is a wake-up, and cancelling it again is no error", async () => {
    const { world, slurm } = setUp();
    const id = await running(slurm);
    let seen: unknown;
    slurm.watch([id], () => void jobOf(slurm, id).then((job) => (seen = job)));
    await world.connect().cancel(id);
    await expect.poll(() => seen).toMatchObject({ phase: "ended", ending: "cancelled", started: true });
    await slurm.cancel(id);
    await slurm.cancel("999999");
    expect(await slurm.canceller(id)).toEqual({ by: "unknown" });
  });

  test("a rename keeps the mark, and fails once the job has ended", async () => {
    const { slurm } = setUp();
    const id = await running(slurm);
    await slurm.rename(id, "build-draining");
    expect(await jobOf(slurm, id)).toMatchObject({ name: "build-draining", mark: { allocation: "build" } });
    await slurm.cancel(id);
    await expect(slurm.rename(id, "late")).rejects.toBeInstanceOf(SlurmError);
  });

  test("a requeued job is pending under the same id", async () => {
    const { world, slurm } = setUp();
    const id = await running(slurm, { holder: "sbatch" });
    await world.requeue(id);
    expect(await jobOf(slurm, id)).toMatchObject({ phase: "pending", wait: { outlook: "clears" } });
  });

  test("every step counts as use, however short, but none of the loop's own", async () => {
    const { world, slurm } = setUp();
    const id = await running(slurm);
    slurm.watch([id], () => {});
    const idle = await slurm.usage(id, await slurm.usage(id));
    expect(idle).toMatchObject({ used: false, steps: [] });

    await (await world.startStep(id, "short"))();
    const afterShort = await slurm.usage(id, idle);
    expect(afterShort).toMatchObject({ used: true, steps: [] });

    const end = await world.startStep(id, "long");
    const during = await slurm.usage(id, await slurm.usage(id, afterShort));
    expect(during).toMatchObject({ used: true, steps: ["long"] });

    await end();
    const justAfter = await slurm.usage(id, during);
    expect(justAfter).toMatchObject({ used: true, steps: [] });
    expect(await slurm.usage(id, justAfter)).toMatchObject({ used: false, steps: [] });
  });

  test("a job that is not running has no steps", async () => {
    const { slurm } = setUp();
    const id = await submitted(slurm, { holder: "sbatch", size: { timeMs: 3 * DAY } });
    expect(await slurm.usage(id)).toMatchObject({ used: false, steps: [] });
    expect(await slurm.usage("999999")).toMatchObject({ used: false, steps: [] });
  });

  test("steps are ended by their exact name, in every job", async () => {
    const { world, slurm } = setUp();
    const [a, b] = [await running(slurm, { jobName: "a" }), await running(slurm, { jobName: "b" })];
    await Promise.all([world.startStep(a, "w-1"), world.startStep(b, "w-1"), world.startStep(b, "w-10")]);
    await slurm.endSteps("w-1", HOUR);
    expect([(await slurm.usage(a)).steps, (await slurm.usage(b)).steps]).toEqual([[], ["w-10"]]);
  });

  test("nodes and estimates show what is taken", async () => {
    const { slurm } = setUp();
    const id = await running(slurm, WHOLE_NODE);
    const node = (await slurm.nodes()).find(({ name }) => name === "n300x");
    expect(node).toMatchObject({
      partition: "gpu",
      defaultPartition: true,
      usable: true,
      maxTimeMs: 2 * DAY,
    });
    expect(node?.gpus).toEqual({ "gfx942-mi300x": { total: 2, free: 0 } });
    const { size, lane } = request(WHOLE_NODE);
    const estimate = await slurm.estimate(size, lane);
    expect(estimate).toEqual({
      outcome: "starts",
      at: expect.closeTo((await jobOf(slurm, id))?.endsAt ?? 0, -5),
    });
    expect(await slurm.estimate(size, { ...lane, partition: "nowhere" })).toMatchObject({
      outcome: "refused",
    });
  });

  test("an outage is an error, never an empty answer, and jobs live through it", async () => {
    const { world, slurm } = setUp();
    const id = await running(slurm);
    await world.duringOutage(async () => {
      const unreachable = (call: Promise<unknown>) =>
        expect(call).rejects.toMatchObject({ kind: "unreachable" });
      await Promise.all([
        ...[slurm.jobs(), slurm.cancel(id), slurm.usage(id), slurm.endSteps("w", 0)].map(unreachable),
        ...(["salloc", "sbatch"] as const).map((holder) =>
          expect(slurm.submit(request({ holder, jobName: "new" }))).resolves.toMatchObject({
            outcome: "unreachable",
          }),
        ),
      ]);
    });
    expect(await jobOf(slurm, id)).toMatchObject({ phase: "running" });
  });
}
