import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, test } from "vitest";
import { hasSlurm } from "../support/cluster.ts";
import {
  aFleet,
  aFleetOnSlurm,
  copiesOf,
  isRoot,
  kill,
  NOBODY,
  SLEEPER,
  SMALL,
  until,
  watch,
} from "../support/real.ts";

const SPEC = { allocations: { agent: { ...SMALL, gpus: 1 } }, workers: { w: { ...SLEEPER, replicas: 2 } } };

describe.skipIf(!hasSlurm).concurrent("one allocation and its workers", () => {
  test.for([
    { who: "this user", holder: "salloc" },
    { who: "this user", holder: "sbatch" },
    { who: "an ordinary user", holder: "salloc", uid: NOBODY },
  ])("come back after a cancel and a kill, for $who with $holder", async ({ holder, uid }, context) => {
    const { expect, skip } = context;
    skip(uid !== undefined && !isRoot);
    const { fleet, jobs } = await aFleetOnSlurm(context, { uid });
    fleet.spec({ ...SPEC, allocations: { agent: { ...SPEC.allocations.agent, holder } } });
    await watch(fleet);
    await until(() => fleet.allocation()?.ready);
    expect(await jobs()).toEqual(["1 agent R"]);

    await fleet.exec("scancel", ["1"]);
    await until(() => fleet.allocation()?.jobId === "2" && fleet.allocation()?.ready);
    expect(await jobs()).toEqual(["2 agent R"]);
    const states = fleet.events().flatMap(({ machine, to }) => (machine === "allocation" ? to : []));
    expect(states.slice(-6)).toEqual(["running", "expired", "recreate", "requesting", "pending", "running"]);

    const [first] = copiesOf(fleet, "w-2");
    kill(first);
    await until(() => fleet.worker("w-2")?.restarts === 1);
    expect(copiesOf(fleet, "w-2")).toEqual([fleet.worker("w-2")?.pid]);

    await fleet.ok("down");
    expect(await jobs()).toEqual([]);
    expect(await until(() => fleet.processes().length === 0)).toBe(true);
  });

  test("keep the same job and one process each when the watcher or tmux is killed", async (context) => {
    const { fleet, everMade } = await aFleetOnSlurm(context);
    const first = await watch(fleet.spec(SPEC));
    const pids = ["w", "w-2"].map((name) => copiesOf(fleet, name));
    kill(first.pid);
    await first.ended;
    const second = await watch(fleet);
    context.expect(["w", "w-2"].map((name) => copiesOf(fleet, name))).toEqual(pids);

    kill(second.pid);
    await fleet.tmux("kill-server");
    await fleet.ok("--wait");
    context.expect(["w", "w-2"].map((name) => copiesOf(fleet, name).length)).toEqual([1, 1]);
    context.expect(await everMade()).toEqual(["1"]);
  });

  test("are watched again when a detached watcher dies", async (context) => {
    const { fleet, jobs } = await aFleetOnSlurm(context);
    await fleet.spec(SPEC).ok("--watch", "--detach");
    const { watcher } = await fleet.status();
    const second = await fleet.run(["--watch"]);
    context
      .expect([second.exitCode, second.stderr])
      .toEqual([1, context.expect.stringContaining(`pid ${watcher?.pid}`)]);

    await until(() => fleet.allocation()?.ready);
    kill(watcher?.pid);
    await fleet.exec("scancel", ["1"]);
    await until(() => fleet.allocation()?.jobId === "2" && fleet.allocation()?.ready);
    context.expect(await jobs()).toEqual(["2 agent R"]);
  });

  test("cost one squeue a resync however many allocations there are, and status costs none", async (context) => {
    const { fleet } = await aFleetOnSlurm(context);
    const calls = fleet.countCalls("squeue", "sinfo", "sbatch", "salloc", "scontrol", "sacct");
    const allocations = Object.fromEntries(["a", "b", "c", "d", "e"].map((name) => [name, SMALL]));
    await watch(fleet.spec({ resync: "1h", allocations }));
    await until(() => fleet.published()?.allocations.every(({ ready }) => ready));
    await fleet.ok("status", "--refresh");
    const atRest = calls().length;
    await fleet.ok("status");
    await sleep(1500);
    context.expect(calls()).toHaveLength(atRest);

    fleet.spec({ resync: "1s", allocations });
    await until(() => calls().length > atRest + 1);
    const [from, began] = [calls().length, Date.now()];
    await until(() => calls().length >= from + 3);
    const made = calls().slice(from);
    context.expect(made.length).toBeLessThanOrEqual((Date.now() - began) / 1000 + 1);
    context.expect(new Set(made.map((call) => call.split(" ")[0]))).toEqual(new Set(["squeue"]));
  });

  test("are not disturbed by an squeue that lies", async (context) => {
    const { fleet, everMade } = await aFleetOnSlurm(context, {
      env: { SQUEUE_STATES: "PD", SQUEUE_PARTITION: "cpu" },
    });
    writeFileSync(
      join(fleet.home, ".tmux.conf"),
      "set -g destroy-unattached on\nset -g default-shell /bin/false\n",
    );
    await watch(fleet.spec(SPEC));
    const pids = fleet.processes({}, /^sleep 1000/);
    const lies = [
      "echo 'slurm_load_jobs error: Socket timed out' >&2; exit 1",
      "echo '<html>502</html>'",
      "echo 'slurm_load_jobs error: Socket timed out' >&2",
      "true",
    ];
    for (const lie of lies) {
      const shim = fleet.shim("squeue", lie);
      await fleet.run(["status", "--refresh"]);
      context
        .expect(fleet.published(), lie)
        .toMatchObject({ stale: {}, allocations: [{ jobId: "1", ready: true }] });
      rmSync(shim);
      await fleet.ok("status", "--refresh");
      context.expect(fleet.published()?.stale).toBeUndefined();
    }
    fleet.shim("squeue", 'rm "$0"; "$REAL" "$@" | head -n 1');
    await fleet.ok("status", "--refresh");
    context.expect(await everMade()).toEqual(["1"]);
    context.expect(fleet.processes({}, /^sleep 1000/)).toEqual(pids);
    context.expect(fleet.events().map(({ to }) => to)).not.toContain("expired");
  });

  test("restart workers while squeue hangs", async (context) => {
    const { fleet, everMade } = await aFleetOnSlurm(context);
    await watch(fleet.spec({ ...SPEC, resync: "1s" }));
    fleet.shim("squeue", "sleep 1234");
    await until(() => fleet.processes({}, /^sleep 1234/).length);
    kill(fleet.worker("w")?.pid);
    await until(() => fleet.worker("w")?.restarts === 1);
    context.expect(await everMade()).toEqual(["1"]);
  });

  test("stay as they are under a bad spec, and follow a good one", async (context) => {
    const { fleet, jobs } = await aFleetOnSlurm(context);
    await watch(fleet.spec(SPEC));
    const pids = fleet.processes({}, /^sleep 1000/);
    const edits = {
      "": "empty",
      "workers: [": ":1:",
      "wrokers: {}": '"workers"',
      "fleet: b\nworkers: {}": "fleet has changed",
    };
    for (const [text, cause] of Object.entries(edits)) {
      fleet.spec(text);
      await until(() => fleet.published()?.rejectedEdit?.includes(cause));
      context.expect((await fleet.run([])).exitCode).toBe(2);
    }
    writeFileSync(join(fleet.home, "other.yaml"), "workers: {}");
    context.expect((await fleet.run(["-f", "other.yaml"])).stderr).toContain(`was made from ${fleet.file}`);
    context.expect([await jobs(), fleet.processes({}, /^sleep 1000/)]).toEqual([["1 agent R"], pids]);

    fleet.spec({ workers: { w: SLEEPER } });
    await until(() => fleet.worker("w-2")?.waiting);
    context.expect(await jobs()).toEqual(["1 agent R"]);
    await until(() => fleet.published()?.allocations.length === 0 && !fleet.worker("w-2"));
    context.expect([await jobs(), fleet.processes({}, /^sleep 1000/)]).toEqual([[], pids.slice(0, 1)]);
  });

  test("stall with the cause where they can never start, and nothing loops", async (context) => {
    const { fleet, everMade } = await aFleetOnSlurm(context);
    const calls = fleet.countCalls("salloc");
    const allocations = { long: { ...SMALL, time: "5d" }, lost: { ...SMALL, partition: "nowhere" } };
    const workers = { argv: { command: ["no-such-program"] }, shell: { command: "no-such-program --x" } };
    await watch(fleet.spec({ allocations, workers, notify: "cat >>alerts" }));
    const rows = () => [...(fleet.published()?.allocations ?? []), ...(fleet.published()?.workers ?? [])];
    await until(() => rows().every(({ state }) => state === "stalled"));
    await sleep(3000);
    const causes = [/time/i, /partition/i, /no-such-program/, /no-such-program/];
    context
      .expect(rows().map(({ message }) => message))
      .toEqual(causes.map((one) => context.expect.stringMatching(one)));
    context
      .expect([calls().length, await everMade(), fleet.worker("shell")?.restarts])
      .toEqual([2, ["1"], 0]);
    const { stdout: alerts } = await fleet.exec("cat", ["alerts"]);
    context
      .expect(
        alerts
          .split("\n")
          .map((line) => String(JSON.parse(line).name))
          .sort(),
      )
      .toEqual(["argv", "long", "lost", "shell"]);
    context.expect((await fleet.run(["--wait"])).exitCode).toBe(1);

    fleet.spec({ allocations: { long: SMALL, lost: SMALL }, workers: { argv: SLEEPER, shell: SLEEPER } });
    await fleet.ok("--wait");
  });

  test("use a job that something else made, and leave it", async (context) => {
    const { fleet, jobs } = await aFleetOnSlurm(context);
    await fleet.exec("salloc", ["--no-shell", "--job-name=agent", "--time=60"]);
    await fleet.spec(SPEC).ok("--wait");
    context.expect(fleet.allocation()).toMatchObject({ jobId: "1", adopted: true });
    context.expect((await fleet.run(["down"])).stderr).toContain("Left: job 1");
    context.expect(await jobs()).toEqual(["1 agent R"]);
    await fleet.ok("stop", "agent");
    context.expect(await jobs()).toEqual([]);
  });

  test("wait for running steps before they stop, unless forced", async (context) => {
    const { fleet, jobs } = await aFleetOnSlurm(context);
    await fleet.spec(SPEC).ok("--wait");
    void fleet.exec("srun", ["--jobid=1", "--job-name=build", "sleep", "777"]);
    await until(() => fleet.processes({ SLURM_JOB_ID: "1" }, /sleep 777/).length);
    const patient = await fleet.run(["pause", "--timeout", "2s"]);
    context.expect([patient.exitCode, patient.stderr]).toEqual([1, context.expect.stringContaining("build")]);
    context.expect([await jobs(), copiesOf(fleet, "w")]).toEqual([["1 agent R"], []]);
    await fleet.ok("pause", "--force");
    await fleet.ok("--wait");
    context.expect(await jobs()).toEqual([]);
    await fleet.ok("resume");
    context.expect(await until(async () => (await jobs()).length && copiesOf(fleet, "w").length)).toBe(1);
  });
});

test("without Slurm on PATH, workers run and the allocation says why it cannot", async (context) => {
  const fleet = aFleet(context).spec(SPEC);
  const { exitCode, stderr } = await fleet.run(["--wait"]);
  context
    .expect([exitCode, stderr])
    .toEqual([1, context.expect.stringMatching(/agent is stalled: .*squeue.*PATH/)]);
  context.expect(fleet.published()?.workers.map(({ ready }) => ready)).toEqual([true, true]);
  await fleet.ok("down");
  context.expect(copiesOf(fleet, "w")).toEqual([]);
});
