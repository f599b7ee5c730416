import { spawnSync } from "node:child_process";
import { readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { afterRefresh, pidOf, realFleet, STUBBORN } from "../unit/host/fleet.ts";

/** A worker on host `a`, which has no watcher, and a view of it from `b`. */
async function twoHosts(script?: string) {
  const fleet = realFleet();
  const a = await fleet.connect("a");
  await a.start(fleet.launch("w", script, { stopGraceMs: 0 }));
  const folder = join(fleet.state, "hosts/a");
  await expect.poll(() => fleet.log("w")).toContain("ready");
  await expect.poll(() => readdirSync(folder).join()).toMatch(/^pulse\.\d+$/);
  const pids = ["#{pid}", "#{pane_pid}"].map((format) =>
    Number(fleet.tmux("a", "display-message", "-p", "-t", "=pulse:", format)),
  );
  const signal = (name: NodeJS.Signals) => {
    for (const pid of pids) process.kill(pid, name);
  };
  return { fleet, a, b: await fleet.connect("b"), record: join(folder, `pulse.${pids[1]}`), folder, signal };
}

test("a stop from another host ends a stubborn worker, and its records and note go", async () => {
  const { fleet, b, folder } = await twoHosts(STUBBORN);
  await b.stop("w", 0);
  expect(fleet.processes("w")).toEqual([]);
  await expect.poll(() => readdirSync(folder)).toEqual([]);
});

test("a note for an earlier launch stops nothing", async () => {
  const { a, folder } = await twoHosts();
  const before = a.see("w");
  writeFileSync(join(folder, "stop.0123456789abcdef.0"), "");
  await expect.poll(() => readdirSync(folder).join()).not.toContain("stop");
  expect(await afterRefresh(a, "w")()).toEqual(before);
});

test("a reader whose clock is an hour ahead does not call a host silent", async () => {
  const { a, b } = await twoHosts();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
  const seen = await afterRefresh(b, "w")();
  vi.useRealTimers();
  expect(seen).toEqual(a.see("w"));
});

test("a frozen host goes silent; once disowned and thawed it stops its copy, and sees the new one", async () => {
  const { fleet, a, signal } = await twoHosts();
  const b = await fleet.connect("b", { silentMs: 500 });
  b.watch(() => {});
  signal("SIGSTOP");
  await expect.poll(() => b.see("w")).toEqual({ kind: "silent", host: "a" });
  await b.disown("w");
  await b.start(fleet.launch("w"));
  signal("SIGCONT");
  expect(await afterRefresh(a, "w")()).toEqual(b.see("w"));
  await expect.poll(() => fleet.processes("w")).toEqual([pidOf(b, "w")]);
});

test("a copy whose record was lost is seen as a twin, and one of the two can be stopped", async () => {
  const { fleet, a, b, signal, record } = await twoHosts();
  signal("SIGSTOP");
  rmSync(dirname(record), { recursive: true });
  await b.start(fleet.launch("w"));
  signal("SIGCONT");
  await expect.poll(afterRefresh(b, "w")).toMatchObject({ host: "b", twinOn: "a" });
  await b.stop("w", 50, "here");
  expect([b.see("w"), fleet.processes("w")]).toMatchObject([{ host: "a" }, [pidOf(a, "w")]]);
});

test("such a copy that has exited is seen as remains, which its host clears away", async () => {
  const { fleet, a, b, signal, record } = await twoHosts("sleep 1000 & echo ready; wait");
  signal("SIGSTOP");
  rmSync(dirname(record), { recursive: true });
  await b.start(fleet.launch("w", "exec sleep 1000"));
  process.kill(pidOf(a, "w"), "SIGKILL");
  signal("SIGCONT");
  await expect.poll(afterRefresh(b, "w")).toMatchObject({ host: "b", remainsOn: "a" });
  await b.disown("w");
  expect(b.see("w")).not.toHaveProperty("remainsOn");
  await expect.poll(() => fleet.processes("w")).toEqual([pidOf(b, "w")]);
});

test("a host that has rebooted sees its old records as absent, and its next pulse clears them", async () => {
  const { fleet, b, signal, record } = await twoHosts();
  signal("SIGSTOP");
  signal("SIGKILL");
  utimesSync(record, 0, 0);
  expect(await afterRefresh(b, "w")()).toEqual({ kind: "silent", host: "a" });
  const rebooted = await fleet.connect("a");
  await expect.poll(afterRefresh(rebooted, "w")).toEqual({ kind: "absent" });
  await rebooted.start(fleet.launch("other"));
  await expect.poll(afterRefresh(b, "w")).toEqual({ kind: "absent" });
});

test("a damaged record is unknown until the pulse mends it", async () => {
  const { a, b, signal, record } = await twoHosts();
  signal("SIGSTOP");
  // A beat that was under way may still replace the file.
  await expect
    .poll(() => {
      writeFileSync(record, "junk");
      return afterRefresh(b, "w")();
    })
    .toMatchObject({ kind: "unknown" });
  signal("SIGCONT");
  await expect.poll(afterRefresh(b, "w")).toEqual(a.see("w"));
});

test("stopping an external session leaves the rest of the default server alone", async () => {
  const fleet = realFleet();
  const host = await fleet.connect("a", { cursorReplicas: () => ["w"] });
  const tmux = (...args: string[]) =>
    spawnSync("tmux", args, { env: fleet.envOf("a"), encoding: "utf8" }).stdout.trim();
  const script = `export WHO=${fleet.root}/w; trap '' HUP TERM; sleep 600 & exec sleep 600`;
  tmux("new-session", "-d", "-s", "cursor-worker-w-2", "sleep", "600");
  tmux("new-session", "-d", "-s", "cursor-worker-w", "sh", "-c", script);
  await expect.poll(() => fleet.processes("w")).toHaveLength(2);
  await host.refresh();
  expect([host.see("w").kind, host.see("w-2").kind]).toEqual(["external", "absent"]);
  await host.stop("w", 50);
  expect(fleet.processes("w")).toHaveLength(2);
  await host.stop("w", 50, "external");
  expect(fleet.processes("w")).toEqual([]);
  expect(tmux("list-sessions", "-F", "#S")).toBe("cursor-worker-w-2");
});
