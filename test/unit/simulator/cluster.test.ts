import { expect, test, vi } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../src/system/clock.ts";
import { newCluster, request, submit } from "./fixtures.ts";

const WHOLE_NODE = request({ gpus: 2 }, { gpuType: "gfx942-mi300x" });

test("a job waits for room, ends at its limit, and is forgotten after five minutes", async () => {
  const { clock, slurm } = newCluster();
  await submit(slurm, WHOLE_NODE);
  await submit(slurm, WHOLE_NODE);
  expect(await slurm.jobs()).toMatchObject([
    { phase: "running", nodes: ["n300x"], holder: "granted" },
    { wait: { reason: "Resources" }, holder: "waiting", startsAt: clock.now() + HOUR },
  ]);
  await clock.advance(HOUR);
  expect(await slurm.jobs()).toMatchObject([{ state: "TIMEOUT", ending: "timeLimit" }, { phase: "running" }]);
  await clock.advance(5 * MINUTE);
  expect(await slurm.jobs()).toHaveLength(1);
});

test("closing leaves no timer, and the jobs live on to their proper ends", async () => {
  const { clock, cluster, slurm } = newCluster();
  const start = clock.now();
  await submit(slurm, WHOLE_NODE);
  const second = await submit(slurm, WHOLE_NODE);
  await slurm.close();
  expect(clock.pendingTimers).toBe(0);
  await clock.advance(3 * HOUR);
  expect(cluster.job(second)).toMatchObject({ startedAt: start + HOUR, endedAt: start + 2 * HOUR });
});

test("a grant and a watched job's end wake the watcher; a stranger's do not", async () => {
  const { clock, cluster, slurm } = newCluster();
  const wake = vi.fn();
  slurm.watch([], wake);
  cluster.endJob(cluster.addJob({ name: "theirs" }), "failed");
  await clock.advance(SECOND);
  expect(wake).toHaveBeenCalledTimes(0);
  const id = await submit(slurm, { ...request(), holder: "sbatch" });
  expect(cluster.job(id).phase).toBe("pending");
  await clock.advance(SECOND);
  slurm.watch([id], wake);
  cluster.requeue(id);
  await clock.advance(100);
  expect(wake).toHaveBeenCalledTimes(2);
});

test("a job whose salloc was killed runs for six seconds and fails", async () => {
  const { clock, cluster, slurm } = newCluster();
  cluster.closeQueue({ reason: "Priority" });
  cluster.killHolder(await submit(slurm));
  cluster.openQueue();
  expect(await slurm.jobs()).toMatchObject([{ state: "RUNNING", holder: "dead" }]);
  await clock.advance(6 * SECOND);
  expect(await slurm.jobs()).toMatchObject([{ ending: "failed" }]);
});

test("limits hold or refuse a second job", async () => {
  const { cluster, slurm } = newCluster();
  cluster.setLimits({ maxJobs: 1, maxSubmitJobs: 2 });
  const first = await submit(slurm);
  const second = await submit(slurm);
  expect(cluster.job(second).wait?.reason).toBe("QOSMaxJobsPerUserLimit");
  expect(await slurm.submit(request())).toMatchObject({ outcome: "limit" });
  await slurm.cancel(first);
  expect(cluster.job(second).phase).toBe("running");
});

test("maintenance shortens a job with minTime, and holds one without", async () => {
  const { clock, cluster, slurm } = newCluster();
  const from = clock.now() + 30 * MINUTE;
  cluster.setMaintenance({ from, until: from + HOUR });
  const short = await submit(slurm, request({ minTimeMs: 10 * MINUTE }));
  const held = await submit(slurm);
  expect(cluster.job(short).endsAt).toBe(from);
  expect(cluster.job(held).wait?.outlook).toBe("admin");
  await clock.advance(90 * MINUTE);
  expect(cluster.job(held).phase).toBe("running");
});

test("an unclear submit's job arrives late, and the ledger ties them together", async () => {
  const { clock, cluster, slurm } = newCluster();
  cluster.unclearSubmit(3 * SECOND);
  expect(await slurm.submit(request())).toMatchObject({ outcome: "unclear" });
  expect(await slurm.jobs()).toEqual([]);
  await clock.advance(3 * SECOND);
  expect(cluster.acts).toMatchObject([{ outcome: "unclear", jobId: cluster.liveJobs[0]?.id ?? "none" }]);
});

test("accounting names the canceller, late or never", async () => {
  const { clock, cluster, slurm } = newCluster();
  const id = await submit(slurm);
  cluster.setAccounting("late");
  cluster.endJob(id, "cancelled", "root");
  expect(await slurm.canceller(id)).toEqual({ by: "notYet" });
  await clock.advance(5 * SECOND);
  expect(await slurm.canceller(id)).toEqual({ by: "other", user: "root" });
  cluster.setAccounting("off");
  expect(await slurm.canceller(id)).toEqual({ by: "unknown" });
});

test("an instantaneous step counts as use once, and a cancel records the steps that it cut off", async () => {
  const { cluster, slurm } = newCluster();
  const id = await submit(slurm);
  cluster.runStep(id);
  const usage = await slurm.usage(id);
  expect(usage).toMatchObject({ used: true, steps: [] });
  expect(await slurm.usage(id, usage)).toMatchObject({ used: false });
  cluster.startStep(id, "make");
  await slurm.cancel(id);
  expect(cluster.acts.at(-1)).toMatchObject({ kind: "cancel", fleet: "lab", steps: ["make"] });
});

test("owners, rewritten comments, an empty reply and an outage", async () => {
  const { cluster, slurm } = newCluster();
  cluster.addJob({ name: "agent" });
  cluster.addJob({ name: "agent", fleet: "other" });
  cluster.addJob({ name: "agent", otherUser: true });
  cluster.rewriteComments();
  cluster.addTwin(await submit(slurm));
  cluster.emptyReply();
  expect(await slurm.jobs()).toEqual([]);
  const jobs = await slurm.jobs();
  expect(jobs.map((job) => job.owner)).toEqual(["stranger", "otherFleet", "us", "us"]);
  expect(jobs[2]?.mark).toBeUndefined();
  cluster.setOutage(true);
  await expect(slurm.jobs()).rejects.toMatchObject({ kind: "unreachable" });
});

test("what no node could run is refused, and what the partition's limit forbids pends for ever", async () => {
  const { cluster, slurm } = newCluster();
  expect(await slurm.submit(request({ gpus: 3 }))).toMatchObject({ outcome: "refused" });
  expect(cluster.job(await submit(slurm, request({ timeMs: 72 * HOUR }))).wait?.outlook).toBe("never");
});
