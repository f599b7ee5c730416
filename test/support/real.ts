import { setTimeout as sleep } from "node:timers/promises";
import { expect, type TestContext } from "vitest";
import { type Cluster, type ClusterOptions, startCluster } from "./cluster.ts";
import { TestFleet, type TestFleetOptions } from "./fleet.ts";

export const isRoot = process.getuid?.() === 0;

/** An ordinary user that every Debian has. */
export const NOBODY = 65534;

export const SLEEPER = { command: ["sleep", "100000"] };

export const SMALL = { cpus: 1, memory: "1G", time: "1h" };

type Hooks = Pick<TestContext, "onTestFinished">;

/** A user without Slurm, for one test. */
export function aFleet({ onTestFinished }: Hooks, options?: TestFleetOptions): TestFleet {
  const fleet = new TestFleet(options);
  onTestFinished(() => fleet.close());
  return fleet;
}

/** A user and a cluster of their own, for one test, so that tests can run side by side. */
export async function aFleetOnSlurm(
  hooks: Hooks,
  options: TestFleetOptions & { slurm?: ClusterOptions } = {},
) {
  const cluster = await startCluster(options.slurm);
  hooks.onTestFinished(() => cluster.stop());
  return { cluster, fleet: aFleet(hooks, { ...options, cluster }), ...queueOf(cluster) };
}

export function queueOf(cluster: Cluster) {
  const list = async (...args: string[]) =>
    (await cluster.slurm("squeue", "--noheader", ...args)).split("\n").filter(Boolean).sort();
  return {
    /** Each live job as `id name state`. */
    jobs: () => list("--states=PD,R", "--format=%i %j %t"),
    /** The id of every job that was ever made. */
    everMade: () => list("--states=all", "--format=%i"),
  };
}

/** Starts `reconcile --watch` in the foreground, and resolves once it has done all that it can. */
export async function watch(fleet: TestFleet, ...args: string[]) {
  const began = fleet.publishedAt();
  const watcher = fleet.run(["--watch", ...args]);
  await until(() => fleet.publishedAt() !== began && fleet.published()?.settled);
  return { pid: watcher.pid, ended: watcher.then(({ exitCode, stderr }) => ({ exitCode, stderr })) };
}

/** Like `expect.poll`, which concurrent tests cannot share. Resolves with the first truthy result. */
export async function until<T>(look: () => T | Promise<T>, timeoutMs = 40_000): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(25)) {
    const result = await look();
    if (result) return result;
    if (Date.now() > deadline) expect.fail(`Never came true: ${look.toString()}`);
  }
}

/** Kills a process that must exist. A pid of 0 would mean the whole test run. */
export function kill(pid: number | null | undefined): void {
  if (!pid) throw new Error("There is no process to kill.");
  process.kill(pid, "SIGKILL");
}

/** The pids of a replica's own processes. */
export function copiesOf(fleet: TestFleet, replica: string, command = /^sleep/): number[] {
  return fleet.processes({ RECONCILE_WORKER: replica }, command);
}
