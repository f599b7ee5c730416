import { expect, test, vi } from "vitest";
import { SimulatedHosts } from "../../../src/simulator/hosts.ts";
import { workerStepName } from "../../../src/slurm/step.ts";
import { SECOND } from "../../../src/system/clock.ts";
import { GRACE, launch, newCluster, submit } from "./fixtures.ts";

async function twoHosts() {
  const { clock, cluster, slurm } = newCluster();
  const hosts = new SimulatedHosts(clock, { cluster, fleet: "lab" });
  const [a, b] = [hosts.connect("a"), hosts.connect("b")];
  await Promise.all([a.refresh(), b.refresh()]);
  return { clock, cluster, slurm, hosts, a, b };
}

test("an exit wakes its own host, and a rerun waits for the children", async () => {
  const { clock, hosts, a } = await twoHosts();
  await a.start(launch());
  const wake = vi.fn();
  a.watch(wake);
  hosts.ignoreTerm("w");
  hosts.exit("w", 3, { leaveChildren: true });
  await clock.advance(0);
  expect(wake).toHaveBeenCalledWith("w");
  expect(a.see("w")).toMatchObject({ kind: "exited", code: 3 });
  const began = clock.now();
  await clock.finish(a.rerun("w", GRACE));
  expect(clock.now() - began).toBe(GRACE);
  expect(hosts.processes("w")).toMatchObject([{ stray: false }]);
});

test("a stale look doubles a worker; a fresh one refuses", async () => {
  const { hosts, a, b } = await twoHosts();
  const c = hosts.connect("c");
  await a.start(launch());
  await c.refresh();
  await expect(c.start(launch())).rejects.toThrow("running");
  await b.start(launch());
  expect(hosts.processes("w")).toHaveLength(2);
});

test("a frozen host goes silent, and stops its disowned copy when it thaws", async () => {
  const { clock, hosts, a, b } = await twoHosts();
  await a.start(launch());
  hosts.freezeHost("a");
  await clock.advance(44 * SECOND);
  await b.refresh();
  expect(b.see("w").kind).toBe("running");
  await expect(clock.finish(b.stop("w", GRACE))).rejects.toThrow("silent");
  await b.disown("w");
  await b.start(launch());
  expect(hosts.processes("w")).toMatchObject([{ frozen: true, disowned: true }, { host: "b" }]);
  hosts.restoreHost("a");
  expect(hosts.processes("w")).toMatchObject([{ host: "b" }]);
});

test("a killed server leaves strays, which a stop clears", async () => {
  const { clock, hosts, a } = await twoHosts();
  await a.start(launch());
  hosts.killServer("a", { leaveStrays: true });
  expect(a.see("w").kind).toBe("stray");
  await clock.finish(a.stop("w", GRACE));
  expect([hosts.processes(), a.replicas()]).toEqual([[], []]);
});

test("a worker in a job exits with it, and cannot run there again", async () => {
  const { clock, cluster, slurm, a } = await twoHosts();
  const id = await submit(slurm);
  await a.start(launch(id));
  cluster.endJob(id, "preempted");
  expect(a.see("w").kind).toBe("exited");
  await a.rerun("w", GRACE);
  await clock.advance(SECOND);
  expect(a.see("w")).toMatchObject({ kind: "exited", code: 1 });
});

test("a step outlives its login node until endSteps ends it", async () => {
  const { slurm, hosts, a } = await twoHosts();
  await a.start(launch(await submit(slurm)));
  hosts.loseHost("a");
  expect(hosts.processes("w")).toHaveLength(1);
  await slurm.endSteps(workerStepName("lab", "w"), GRACE);
  expect(hosts.processes("w")).toEqual([]);
});

test("failing tmux is unknown, and an external session is seen only on its host", async () => {
  const { hosts, a, b } = await twoHosts();
  hosts.addExternal("w", "a");
  hosts.failTmux("b");
  await Promise.all([a.refresh(), b.refresh()]);
  expect([a.see("w").kind, b.see("w").kind]).toEqual(["external", "unknown"]);
  await a.stop("w", GRACE);
  expect(hosts.processes()).toHaveLength(1);
  await a.stop("w", GRACE, "external");
  expect(hosts.processes()).toEqual([]);
});

test("closing cuts a stop short, and leaves no timer", async () => {
  const { clock, slurm, hosts, a, b } = await twoHosts();
  hosts.ignoreTerm("w");
  await a.start(launch(await submit(slurm)));
  const stopping = expect(a.stop("w", GRACE)).rejects.toThrow("closed");
  await Promise.all([a.close(), b.close(), slurm.close(), stopping]);
  expect(clock.pendingTimers).toBe(0);
});
