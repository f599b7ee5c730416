import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ProcessTable } from "../../src/host/process-table.ts";
import { which } from "../../src/system/which.ts";
import { createSessions } from "../../src/tmux/sessions.ts";
import { afterRefresh, pidOf, realFleet, STUBBORN } from "../unit/host/fleet.ts";
import { carrying, FLEET, read } from "../unit/tmux/sandbox.ts";

async function watching(script?: string) {
  const fleet = realFleet();
  const host = await fleet.connect();
  host.watch(() => {});
  await host.start(fleet.launch("w", script));
  await expect.poll(() => fleet.log("w")).toContain("ready");
  return { fleet, host, kind: () => host.see("w").kind };
}

test("a worker has the terminal and default signals, and Ctrl-C ends it but not its pane", async () => {
  const { fleet, host } = await watching("[ -t 0 ] && [ -t 2 ] && echo ready; exec sleep 600");
  // tmux has each of its panes ignore TTIN and TTOU.
  expect(read(`/proc/${pidOf(host, "w")}/status`)).toMatch(/SigBlk:\s0+\nSigIgn:\s0+[03]00000\n/);
  fleet.tmux("a", "send-keys", "-t", "=worker-w:", "C-c");
  await expect.poll(() => host.see("w")).toMatchObject({ kind: "exited", code: 130 });
  fleet.tmux("a", "send-keys", "-t", "=worker-w:", "C-c");
  await host.rerun("w", 0);
  await expect.poll(() => fleet.processes("w")).toEqual([pidOf(host, "w")]);
});

test("a rerun first ends every child, wherever it went", async () => {
  const { fleet, host, kind } = await watching(STUBBORN);
  await expect.poll(() => fleet.processes("w")).toHaveLength(3);
  const before = fleet.processes("w");
  process.kill(pidOf(host, "w"), "SIGKILL");
  await expect.poll(kind).toBe("exited");
  await host.rerun("w", 50);
  expect(fleet.processes("w").filter((pid) => before.includes(pid))).toEqual([]);
});

test.each(["kill-session -t =worker-w:", "kill-server"])(
  "%s leaves strays for any process to stop",
  async (command) => {
    const { fleet, kind } = await watching(STUBBORN);
    fleet.tmux("a", ...command.split(" "));
    await expect.poll(kind).toBe("stray");
    const later = await fleet.connect();
    await expect(later.start(fleet.launch("w"))).rejects.toThrow("stray");
    await later.stop("w", 50);
    expect(fleet.processes("w")).toEqual([]);
    await expect.poll(kind).toBe("absent");
  },
);

test("with no watcher, the pulse ends what a killed server left, and then itself", async () => {
  const fleet = realFleet();
  await (await fleet.connect()).start(fleet.launch("w", STUBBORN, { stopGraceMs: 0 }));
  await expect.poll(() => fleet.log("w")).toContain("ready");
  await expect.poll(() => readdirSync(join(fleet.state, "hosts/a")).join()).toMatch(/^pulse\.\d+$/);
  process.kill(Number(fleet.tmux("a", "display-message", "-p", "#{pid}")), "SIGKILL");
  await expect.poll(() => carrying(`${fleet.root}/`)).toEqual([]);
  expect(readdirSync(join(fleet.state, "hosts/a"))).toEqual([]);
});

test("a stop gives the grace, and leaves no process, server or launch file", async () => {
  const { fleet, host } = await watching(
    "trap 'sleep 0.2; echo tidied; exit' TERM; echo ready; sleep 600 & while :; do sleep 0.05; done",
  );
  await host.stop("w", 30_000);
  await expect.poll(() => carrying(`${fleet.root}/`)).toEqual([]);
  expect(fleet.log("w")).toContain("tidied");
  expect(readdirSync(fleet.runFolder()).filter((name) => /^[\da-f]{16}/.test(name))).toEqual([]);
});

test("a stop spares a session that the worker asked for, and a namesake in another fleet", async () => {
  const { fleet, host } = await watching();
  const entries = read(`/proc/${pidOf(host, "w")}/environ`)
    .split("\0")
    .filter(Boolean);
  const env = { ...Object.fromEntries(entries.map((entry) => entry.split("="))), ...fleet.envOf("a") };
  expect(env.RECONCILE_LAUNCH).toBeDefined();
  await createSessions({ fleet: FLEET, env }).open({ name: "s", argv: ["sleep", "600"], env, cwd: "/" });
  await (await fleet.connect("a", { fleet: "other" })).start(fleet.launch("w"));
  await expect.poll(() => fleet.processes("w")).toHaveLength(3);
  await host.stop("w", 0);
  expect(fleet.processes("w")).toHaveLength(2);
});

test("a pid with another start time is a stranger's", async () => {
  const { fleet } = await watching();
  const pid = Number(fleet.tmux("a", "display-message", "-p", "-t", "=worker-w:", "#{pane_pid}"));
  const table = new ProcessTable("none");
  table.scan();
  table.claim("w", { pid, started: "1" });
  expect(table.members("w")).toEqual([]);
});

test("with the socket, run folder and state folder deleted, workers are still seen, woken for and stopped", async () => {
  const { fleet, host, kind } = await watching();
  const before = host.see("w");
  for (const folder of [dirname(fleet.runFolder()), fleet.state])
    rmSync(folder, { recursive: true, maxRetries: 9 });
  expect((await fleet.connect()).see("w")).toEqual(before);
  process.kill(pidOf(host, "w"), "SIGKILL");
  await expect.poll(kind).toBe("exited");
  await host.rerun("w", 0);
  await expect.poll(afterRefresh(await fleet.connect("b"), "w")).toEqual(host.see("w"));
  await host.stop("w", 0);
  expect(fleet.processes("w")).toEqual([]);
});

test("a state folder that takes no writes keeps no worker down", async () => {
  const fleet = realFleet();
  mkdirSync(join(fleet.state, "logs"), { recursive: true });
  symlinkSync("/dev/full", join(fleet.state, "logs/w.log"));
  writeFileSync(join(fleet.state, "hosts"), "not a folder");
  const host = await fleet.connect();
  await host.start(fleet.launch("w", "seq 100000; exit 3"));
  await expect.poll(afterRefresh(host, "w")).toMatchObject({ kind: "exited", code: 3 });
  await host.rerun("w", 0);
  await host.stop("w", 0);
  expect(host.see("w").kind).toBe("absent");
});

test("a refresh starts nothing, and says when tmux is missing", async () => {
  const fleet = realFleet();
  await fleet.connect("a", { cursorReplicas: () => ["w"] });
  expect(readdirSync(fleet.root, { recursive: true })).toEqual(["a"]);
  const without = await fleet.connect("a", { env: { ...fleet.envOf("a"), PATH: fleet.root } });
  expect(without.see("w")).toEqual({ kind: "unknown", message: expect.stringContaining("not on PATH") });
});

test("a mark of another version is unknown, not absent", async () => {
  const { fleet, host } = await watching();
  fleet.tmux("a", "set-option", "-t", "=worker-w:", "@reconcile", "2 w");
  expect(await afterRefresh(host, "w")()).toMatchObject({ kind: "unknown" });
});

test("a watcher replaces a pulse that was killed", async () => {
  const { fleet } = await watching();
  const pulse = () => Number(fleet.tmux("a", "list-panes", "-t", "=pulse:", "-F", "#{pane_pid}"));
  const first = pulse();
  expect(first).toBeGreaterThan(0);
  process.kill(first, "SIGKILL");
  await expect.poll(pulse).toSatisfy((pid: number) => pid !== 0 && pid !== first);
});

test("a worker that starts as the pulse retires leaves one pulse", async () => {
  const fleet = realFleet();
  const [bin, retiring] = [join(fleet.root, "bin"), join(fleet.root, "retiring")];
  const linger = `case $* in *rename-session*pulse-*) touch ${retiring}; while [ -e ${retiring} ]; do sleep 0.1; done ;; esac`;
  mkdirSync(bin);
  writeFileSync(join(bin, "tmux"), `#!/bin/sh\n${which("tmux", process.env)} "$@" || exit\n${linger}`, {
    mode: 0o755,
  });
  const host = await fleet.connect("a", { env: { ...fleet.envOf("a"), PATH: `${bin}:${process.env.PATH}` } });
  await host.start(fleet.launch("w"));
  await host.stop("w", 0);
  await expect.poll(() => existsSync(retiring)).toBe(true);
  await host.start(fleet.launch("w"));
  rmSync(retiring);
  await expect.poll(() => fleet.tmux("a", "ls", "-F", "#S").trim()).toBe("pulse\nworker-w");
});

test("of two processes that start one replica, one succeeds", async () => {
  const fleet = realFleet();
  const hosts = [await fleet.connect(), await fleet.connect()];
  const results = await Promise.allSettled(hosts.map((host) => host.start(fleet.launch("w"))));
  expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  await expect.poll(() => fleet.processes("w")).toHaveLength(1);
});

test("a session that has the name already is neither logged nor marked", async () => {
  const fleet = realFleet();
  const host = await fleet.connect();
  fleet.tmux("a", "-f", "/dev/null", "new-session", "-d", "-s", "worker-w", "sleep 600");
  await expect(host.start(fleet.launch("w"))).rejects.toThrow("duplicate session");
  expect(
    fleet.tmux("a", "display-message", "-p", "-t", "=worker-w:", "#{pane_pipe}#{@reconcile}").trim(),
  ).toBe("0");
});

test("fifty workers start together, each with its first line, and no exit in a burst is missed", async () => {
  const fleet = realFleet();
  const host = await fleet.connect();
  const names = Array.from({ length: 50 }, (_, index) => `w-${index}`);
  const exited = new Set<string>();
  host.watch((name) => host.see(name).kind === "exited" && exited.add(name));
  await Promise.all(names.map((name) => host.start(fleet.launch(name))));
  await expect.poll(() => names.filter((name) => fleet.log(name) !== "ready\r\n")).toEqual([]);
  for (const name of names) process.kill(pidOf(host, name), "SIGKILL");
  await expect.poll(() => exited.size).toBe(50);
  await Promise.all(names.map((name) => host.stop(name, 0)));
  expect(host.replicas()).toEqual([]);
});

test("a log is bounded with no watcher, and loses nothing where it is set aside", async () => {
  const fleet = realFleet();
  await (await fleet.connect()).start(fleet.launch("w", "seq -f %0999.0f 21000; printf end; exec sleep 600"));
  const file = join(fleet.state, "logs/w.log");
  await expect.poll(() => fleet.log("w").endsWith("end"), { interval: 200 }).toBe(true);
  expect(readdirSync(dirname(file))).toEqual(["w.log", "w.log.1"]);
  expect(statSync(`${file}.1`).size).toBeLessThan(10_100_000);
  const numbers = (read(`${file}.1`) + read(file)).split("\r\n").slice(1, -1).map(Number);
  expect(numbers.filter((number, index) => number !== 21_001 - numbers.length + index)).toEqual([]);
  expect(numbers.length).toBeGreaterThan(9000);
});

test("a secret reaches the worker and nowhere else, and a partial line is not held back", async () => {
  const fleet = realFleet();
  const host = await fleet.connect();
  const key = `key.${process.pid}+'q7`;
  const script = `printf 'a %.5s' "$KEY"; sleep 0.1; printf '%s\\n\\033[31mb %s: ' "\${KEY#?????}" "$KEY"; exec sleep 600`;
  const launch = fleet.launch("w", script, { secrets: [key, ""] });
  await host.start({ ...launch, env: { ...launch.env, KEY: key } });
  await expect.poll(() => host.lastWords("w")).toBe("a [secret]\nb [secret]:");
  expect(carrying(key, "cmdline")).toEqual([]);
  expect(carrying(key)).toEqual([pidOf(host, "w")]);
  expect(spawnSync("grep", ["-rlF", key.slice(0, -3), fleet.root], { encoding: "utf8" }).stdout).toBe("");
});

test("names and paths stay text", async () => {
  const fleet = realFleet();
  const odd = join(fleet.root, `it's #{pid} %H $x [*]`);
  const host = await fleet.connect("a", { env: { ...fleet.envOf("a"), HOME: odd, TMUX_TMPDIR: odd } });
  await host.start(fleet.launch("a.b"));
  await expect.poll(() => host.lastWords("a.b")).toBe("ready");
  expect(host.replicas()).toEqual(["a.b"]);
  expect(existsSync(join(odd, ".local/state/reconcile", FLEET, "logs/a.b.log"))).toBe(true);
  await host.stop("a.b", 0);
  expect(fleet.processes("a.b")).toEqual([]);
});
