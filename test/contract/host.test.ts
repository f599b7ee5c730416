import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Host, Launch } from "../../src/host/types.ts";
import { SimulatedHosts } from "../../src/simulator/hosts.ts";
import { systemClock } from "../../src/system/clock.ts";
import { afterRefresh, pidOf, realFleet } from "../unit/host/fleet.ts";

/** What a case needs of a world besides its hosts. Each control acts on the replica `w`, on host `a`. */
interface World {
  connect(name: string): Promise<Host>;
  launch(options?: { stubborn?: boolean }): Launch;
  /** Resolves once the worker has set itself up. */
  ready(): Promise<unknown>;
  exit(host: Host, code: number): void;
  killPane(options: { leaveStrays: boolean }): void;
  failTmux(): void;
  isAlive(): boolean;
}

const MARK = { revision: "r1", jobId: "7", node: "n|1", port: 4000 };

function real(): World {
  const fleet = realFleet();
  const env = fleet.envOf("a");
  const leave = `trap 'echo bye; exit $(cat code)' USR1; echo ready; while :; do sleep 0.05; done`;
  return {
    connect: (name) => fleet.connect(name, name === "a" ? { env } : {}),
    launch: ({ stubborn } = {}) =>
      fleet.launch("w", stubborn ? `trap '' HUP TERM; ${leave}` : leave, { mark: MARK }),
    ready: () => expect.poll(() => fleet.log("w")).toContain("ready"),
    exit(host, code) {
      writeFileSync(join(fleet.root, "code"), String(code));
      process.kill(pidOf(host, "w"), "SIGUSR1");
    },
    killPane: () => fleet.tmux("a", "kill-session", "-t", "=worker-w:"),
    failTmux() {
      writeFileSync(join(fleet.root, "tmux"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
      env.PATH = fleet.root;
    },
    isAlive: () => fleet.processes("w").length > 0,
  };
}

function simulated(): World {
  const hosts = new SimulatedHosts(systemClock);
  return {
    async connect(name) {
      const host = hosts.connect(name);
      onTestFinished(() => host.close());
      await host.refresh();
      return host;
    },
    launch({ stubborn = false } = {}) {
      hosts.ignoreTerm("w", stubborn);
      const program = { argv: ["worker"] as [string], cwd: "/", env: {}, secrets: [] };
      return { ...program, replica: "w", session: "worker-w", mark: MARK, stopGraceMs: 60_000 };
    },
    ready: async () => {},
    exit: (_, code) => hosts.exit("w", code, { lastWords: "bye" }),
    killPane: (options) => hosts.killPane("w", options),
    failTmux: () => hosts.failTmux("a"),
    isAlive: () => hosts.processes("w").length > 0,
  };
}

describe.each([
  ["real", real],
  ["simulated", simulated],
])("the %s host", (_, createWorld) => {
  async function started(options?: { stubborn: boolean }) {
    const world = createWorld();
    const a = await world.connect("a");
    const woken: string[] = [];
    a.watch((replica) => woken.push(`${replica} ${a.see(replica).kind}`));
    await a.start(world.launch(options));
    await world.ready();
    return { world, a, woken };
  }

  test("has nothing at first, where a stop does nothing and a rerun is refused", async () => {
    const a = await createWorld().connect("a");
    await a.stop("w", 0);
    await expect(a.rerun("w", 0)).rejects.toThrow("exited");
    expect([a.name, a.see("w"), a.replicas(), a.lastWords("w")]).toEqual(["a", { kind: "absent" }, [], ""]);
  });

  test("shows a started worker, which outlives the connection", async () => {
    const { world, a } = await started();
    const sighting = a.see("w");
    expect(sighting).toMatchObject({ kind: "running", host: "a", mark: MARK });
    await a.close();
    const later = await world.connect("a");
    expect([later.see("w"), later.replicas()]).toEqual([sighting, ["w"]]);
  });

  test("neither starts nor reruns a running worker", async () => {
    const { world, a } = await started();
    const before = a.see("w");
    await expect(a.start(world.launch())).rejects.toThrow("absent");
    await expect(a.rerun("w", 0)).rejects.toThrow("exited");
    expect(await afterRefresh(a, "w")()).toEqual(before);
  });

  test("wakes for an exit, waits, and runs the worker again as a new run", async () => {
    const { world, a, woken } = await started();
    const first = a.see("w");
    const run = first.kind === "running" && first.run;
    world.exit(a, 7);
    await expect.poll(() => woken).toContain("w exited");
    await expect.poll(() => a.lastWords("w")).toMatch(/bye$/);
    expect(await afterRefresh(a, "w")()).toEqual({ kind: "exited", host: "a", run, mark: MARK, code: 7 });
    await a.rerun("w", 0);
    expect(a.see("w")).toMatchObject({ kind: "running", run: expect.not.stringMatching(`^${run}$`) });
  });

  test("stops a worker that ignores TERM, and can start it again", async () => {
    const { world, a } = await started({ stubborn: true });
    await a.stop("w", 50);
    expect([a.see("w").kind, a.replicas(), world.isAlive()]).toEqual(["absent", [], false]);
    await a.start(world.launch());
    expect(a.see("w").kind).toBe("running");
  });

  test("wakes for a killed pane", async () => {
    const { world, woken } = await started();
    world.killPane({ leaveStrays: false });
    await expect.poll(() => woken.at(-1)).toBe("w absent");
  });

  test("does not start over strays, and stops them", async () => {
    const { world, a, woken } = await started({ stubborn: true });
    world.killPane({ leaveStrays: true });
    await expect.poll(() => woken).toContain("w stray");
    await expect(a.start(world.launch())).rejects.toThrow("stray");
    await a.stop("w", 0);
    expect(world.isAlive()).toBe(false);
  });

  test("knows nothing and does nothing while tmux fails", async () => {
    const { world, a } = await started();
    world.failTmux();
    await a.refresh();
    expect([a.see("w").kind, a.see("other").kind]).toEqual(["unknown", "unknown"]);
    await expect(a.stop("w", 0)).rejects.toThrow("tmux");
    expect(world.isAlive()).toBe(true);
  });

  test("shows another host's worker at once, does not double it, and stops it", async () => {
    const { world, a } = await started();
    const b = await world.connect("b");
    expect([b.see("w"), b.replicas()]).toEqual([a.see("w"), ["w"]]);
    await expect(b.start(world.launch())).rejects.toThrow("absent");
    await b.stop("w", 0);
    expect([b.see("w").kind, world.isAlive()]).toEqual(["absent", false]);
  });

  test("shows another host's exit, but cannot rerun there", async () => {
    const { world, a } = await started();
    const b = await world.connect("b");
    world.exit(a, 3);
    await expect.poll(afterRefresh(b, "w")).toMatchObject({ kind: "exited", host: "a", code: 3 });
    await expect(b.rerun("w", 0)).rejects.toThrow("exited");
  });

  test("lets the new copy stand for a worker that was disowned", async () => {
    const { world, a } = await started();
    const b = await world.connect("b");
    await b.disown("w");
    expect(b.see("w").kind).toBe("absent");
    await b.start(world.launch());
    expect(await afterRefresh(a, "w")()).toMatchObject({ kind: "running", host: "b" });
  });
});
