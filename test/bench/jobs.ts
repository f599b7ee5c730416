import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { liveHolder } from "../../src/state/lease.ts";
import { HOUR, MINUTE, SECOND } from "../../src/system/clock.ts";
import { startCluster } from "../support/cluster.ts";
import { TestFleet } from "../support/fleet.ts";
import { daskJobqueue } from "./peers.ts";
import { describe, inTurns, median, report, timed, until } from "./report.ts";
import { later } from "./tidy.ts";
import { cpuMeter, IDLE_MS } from "./workers.ts";

export const SMALL = { cpus: 1, memory: "1G", time: "10h" };

/** It keeps one job, with its defaults but for the addresses. */
const DASK = `
import time
from dask_jobqueue import SLURMCluster
cluster = SLURMCluster(cores=1, memory="1GB", walltime="01:00:00", job_name="dask", worker_extra_args=["--host", "127.0.0.1", "--no-dashboard"],
    scheduler_options={"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"})
cluster.adapt(minimum_jobs=1, maximum_jobs=1)
time.sleep(3600)`;

export async function replace(): Promise<void> {
  const { cluster, user } = await aCluster();
  const python = await daskJobqueue();
  await watching(user(), { agent: SMALL });
  if (python) void user().exec(python, ["-c", DASK]);
  const cancel = (name: string) => async () => {
    const running = () =>
      cluster.slurm("squeue", "--noheader", `--name=${name}`, "--states=R", "--format=%i");
    await until(running);
    // Long enough for a job to count as steady, and for dask's worker to have connected.
    await sleep(11 * SECOND);
    const old = await running();
    return timed(async () => {
      await cluster.slurm("scancel", old);
      await until(async () => ![old, ""].includes(await running()), 10);
    });
  };
  const tools = { reconcile: cancel("agent"), "dask-jobqueue": python ? cancel("dask") : undefined };
  report("Job cancelled → replacement running", "ms", await inTurns(5, tools));
}

export async function calls(): Promise<void> {
  const { user } = await aCluster();
  const fleets = [];
  for (const count of [1, 50]) {
    const fleet = user();
    const calls = fleet.countCalls(..."squeue sinfo salloc sbatch srun scontrol scancel sacct".split(" "));
    await watching(fleet, allocations(count, `of${count}-`), `of${count}`);
    fleets.push({
      count,
      calls,
      pid: Number(liveHolder(fleet.state.replace(/default$/, `of${count}`))?.pid),
    });
  }
  await sleep(MINUTE);
  const meters = fleets.map((one) => ({ ...one, before: one.calls().length, cpu: cpuMeter([one.pid]) }));
  await sleep(IDLE_MS);
  console.log("\nAt rest");
  for (const { count, calls, before, cpu } of meters) {
    const hourly = describe(((calls().length - before) * HOUR) / IDLE_MS, "scheduler calls an hour");
    console.log(
      `  ${`${count} allocations`.padEnd(28)}${hourly.padEnd(40)}${describe(cpu(), "% of a core")}`,
    );
  }
}

export async function exec(): Promise<void> {
  const { user } = await aCluster();
  const fleet = await watching(user(), { agent: SMALL });
  const spawning =
    'require("child_process").spawn("srun", ["--jobid=1", "--overlap", "true"], { stdio: "inherit" })';
  writeFileSync(join(fleet.home, "spawn.js"), spawning);
  const run =
    (program: string, ...args: string[]) =>
    () =>
      timed(async () => {
        const { exitCode, stderr } = await fleet.exec(program, args);
        if (exitCode !== 0) throw new Error(stderr);
      });
  const runs = await inTurns(101, {
    "reconcile exec -- true": run(process.execPath, fleet.command, "exec", "--", "true"),
    "bare node": run(process.execPath, "/dev/null"),
    "bare srun": run("srun", "--jobid=1", "--overlap", "true"),
    // Each figure includes the cost of starting a process from here, which the sum would count twice.
    "bare true": run("true"),
    "floor: node spawning srun": run(process.execPath, "spawn.js"),
  });
  report("A command in a live allocation", "ms", runs);
  const [ours = 0, node = 0, srun = 0, nothing = 0] = Object.values(runs).map((one) => median(one ?? 0));
  console.log(`  ${"over node plus srun".padEnd(28)}${describe(ours - (node + srun - nothing), "ms")}`);
}

export function allocations(count: number, prefix = "a") {
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [`${prefix}${n}`, SMALL]));
}

export async function aCluster() {
  const cluster = await startCluster();
  later(() => cluster.stop());
  const user = () => {
    const fleet = new TestFleet({ cluster });
    later(() => fleet.close());
    return fleet;
  };
  return { cluster, user };
}

async function watching(user: TestFleet, allocations: object, fleet = "default"): Promise<TestFleet> {
  await user.spec({ fleet, allocations }).ok("--watch", "--detach");
  await user.ok("--wait");
  return user;
}
