import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, test } from "vitest";
import { readIfPresent } from "../../src/system/files.ts";
import { hasSlurm } from "../support/cluster.ts";
import { cursorDouble, serveInstaller } from "../support/cursor-double.ts";
import type { TestFleet } from "../support/fleet.ts";
import { aFleet, aFleetOnSlurm, copiesOf, kill, SLEEPER, SMALL, until, watch } from "../support/real.ts";

const KEY = "key_5f1c0ffee0ddba11";
const CURSOR = { cursor: true, health: { every: "1s", failures: 2 } };
const WITH_KEY = { env: { CURSOR_API_KEY: KEY } };

function withCursor(fleet: TestFleet) {
  const double = cursorDouble(fleet.home);
  double.install();
  return double;
}

/** A repository with one commit, and a way to run git anywhere. */
async function anOrigin(fleet: TestFleet) {
  const url = join(fleet.root, "origin");
  const git = async (folder: string, ...args: string[]) =>
    (await fleet.exec("git", ["-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.com", ...args]))
      .stdout;
  const commit = async (folder: string, file: string) => {
    writeFileSync(join(folder, file), file);
    await git(folder, "add", file);
    await git(folder, "commit", "-m", file);
  };
  await git(fleet.root, "init", "--initial-branch=main", url);
  await commit(url, "first");
  return { url, git, commit };
}

describe.concurrent("Cursor workers", () => {
  test("run side by side, and come back from an exit, a crash and a lost connection", async (context) => {
    const fleet = aFleet(context, WITH_KEY);
    const double = withCursor(fleet);
    const worker = { ...CURSOR, replicas: 2, repo: { url: (await anOrigin(fleet)).url } };
    await watch(fleet.spec({ workers: { a: worker, b: worker } }));
    await fleet.ok("--wait");
    const names = ["a", "a-2", "b", "b-2"];
    const runs = () => names.map((name) => double.runs(`slurm-${name}`));
    context
      .expect(runs().map(([run]) => run?.cwd))
      .toEqual(names.map((name) => join(fleet.home, "cursor-workers", name)));
    context.expect((await fleet.tmux("ls", "-F", "#S")).stdout).toContain("cursor-worker-b-2");

    double.steer("slurm-a", "exit");
    double.steer("slurm-a-2", "crash");
    double.steer("slurm-b", "disconnected");
    await until(() => runs().flat().length >= 7);
    await fleet.ok("--wait");
    context.expect(runs().map(({ length }) => length)).toEqual([2, 2, 2, 1]);
  });

  test("outlive an edit and a scale-down while busy, and change once idle", async (context) => {
    const fleet = aFleet(context, WITH_KEY);
    const double = withCursor(fleet);
    await watch(fleet.spec({ workers: { a: { ...CURSOR, replicas: 2 } } }));
    await fleet.ok("--wait");
    const pids = () => ["a", "a-2"].map((name) => fleet.worker(name)?.pid);
    const before = pids();
    for (const name of ["slurm-a", "slurm-a-2"]) double.steer(name, "busy");
    await until(() => fleet.published()?.workers.every(({ health }) => health === "busy"));

    fleet.spec({ workers: { a: { ...CURSOR, env: { EDITED: "yes" } } } });
    await until(() => ["a", "a-2"].every((name) => /busy/.test(fleet.worker(name)?.waiting ?? "")));
    double.steer("slurm-a", "broken-metrics");
    await until(() => fleet.worker("a")?.health === "unknown");
    await sleep(1000);
    context.expect(pids()).toEqual(before);

    for (const name of ["slurm-a", "slurm-a-2"]) double.steer(name, "idle");
    await until(
      () => !fleet.worker("a-2") && fleet.worker("a")?.ready && fleet.worker("a")?.pid !== before[0],
    );
    context.expect(fleet.processes({ EDITED: "yes" })).toEqual([fleet.worker("a")?.pid]);
  });

  test("get the key through a detached watcher, and show it nowhere", async (context) => {
    const fleet = aFleet(context, WITH_KEY);
    const double = withCursor(fleet);
    fleet.spec({ workers: { a: CURSOR, b: { ...CURSOR, ...WITH_KEY } } });
    await fleet.ok("--watch", "--detach");
    await fleet.ok("--wait");
    context.expect(double.runs("slurm-a")).toMatchObject([{ hasKey: true }]);
    double.steer("slurm-a", "print-key");
    await until(() => readIfPresent(join(fleet.state, "logs/a.log"))?.includes("[secret]"));

    const everything = `ps axww; for s in -g $(tmux -L reconcile-default ls -F -t#S); do
        tmux -L reconcile-default show-environment $s; tmux -L reconcile-default show-options $s; done
      find "$HOME/.local/state" "$TMUX_TMPDIR" -type f -exec cat {} +`;
    const seen = [
      (await fleet.exec("sh", ["-c", everything])).stdout,
      await fleet.ok("status", "--json"),
      await fleet.ok("events", "--json"),
      await fleet.ok("logs", "a"),
    ].join("\n");
    for (const proof of ["--management-addr", "RECONCILE_TMUX_SOCKET=", "@reconcile", '"memory"'])
      context.expect(seen).toContain(proof);
    context.expect(seen).not.toContain(KEY);
  });

  test("install the CLI once, stall without a login, and recover by themselves", async (context) => {
    const installer = await serveInstaller();
    context.onTestFinished(() => installer.close());
    const fleet = aFleet(context);
    await watch(
      fleet.spec({ cursor: { installUrl: installer.url }, workers: { a: { ...CURSOR, replicas: 2 } } }),
    );
    await until(() => fleet.published()?.workers.every(({ reason }) => reason === "LoginNeeded"));
    context
      .expect(fleet.worker("a"))
      .toMatchObject({ state: "stalled", message: context.expect.stringContaining("login") });
    cursorDouble(fleet.home).logIn();
    await until(() => fleet.published()?.workers.every(({ ready }) => ready));
    context.expect(installer.downloads()).toBe(1);
  });

  test("leave a session of the old scripts alone until `restart` takes it over", async (context) => {
    const fleet = aFleet(context, WITH_KEY);
    const double = withCursor(fleet);
    const checkout = join(fleet.home, "cursor-workers/a");
    mkdirSync(checkout, { recursive: true });
    writeFileSync(join(checkout, "work"), "unsaved");
    await fleet.exec("tmux", ["new-session", "-d", "-s", "cursor-worker-a", "sleep 4321"]);
    await fleet.spec({ workers: { a: CURSOR } }).ok("--wait");
    context.expect([fleet.worker("a")?.state, double.runs("slurm-a")]).toEqual(["external", []]);
    await fleet.ok("restart", "a");
    await fleet.ok("--wait");
    context.expect(fleet.processes({}, /^sleep 4321/)).toEqual([]);
    context
      .expect([double.runs("slurm-a").length, readIfPresent(join(checkout, "work"))])
      .toEqual([1, "unsaved"]);
  });
});

describe.concurrent("any worker", () => {
  test("keeps a dirty, diverged or other-branch checkout as it is", async (context) => {
    const fleet = aFleet(context);
    const { url, git, commit } = await anOrigin(fleet);
    await fleet
      .spec({ workers: { w: { ...SLEEPER, replicas: 4, repo: { url, branch: "main" } } } })
      .ok("--wait");
    const folder = (name: string) => join(fleet.home, "cursor-workers", name);
    writeFileSync(join(folder("w-2"), "first"), "edited");
    await commit(folder("w-3"), "local");
    await git(folder("w-4"), "switch", "--create", "topic");
    await commit(url, "second");
    await fleet.ok("restart", "w");

    const heads = await Promise.all(
      ["w", "w-2", "w-3", "w-4"].map((name) => git(folder(name), "log", "-1", "--format=%s")),
    );
    context.expect(heads).toEqual(["second", "first", "local", "first"]);
    context.expect(readIfPresent(join(folder("w-2"), "first"))).toBe("edited");
    context.expect(fleet.worker("w-4")?.message).toContain("topic");
  });

  test("that ignores HUP and TERM is never doubled and leaves no orphan", async (context) => {
    const fleet = aFleet(context);
    const command = "trap '' HUP TERM; setsid sleep 1001 & nohup sleep 1002 >/dev/null & exec sleep 1003";
    const watcher = await watch(fleet.spec({ workers: { w: { command, stopGrace: "200ms" } } }));
    const count = () =>
      ["1001", "1002", "1003"].map((n) => copiesOf(fleet, "w", new RegExp(`^sleep ${n}`)).length);
    const upsets = [
      async () => kill(fleet.worker("w")?.pid),
      () => fleet.tmux("kill-server"),
      () => fleet.run(["restart", "w"]),
    ];
    for (const upset of upsets) {
      await until(() => count().join() === "1,1,1" && fleet.worker("w")?.ready);
      const old = copiesOf(fleet, "w");
      const upsetting = upset();
      await until(() => {
        const now = copiesOf(fleet, "w");
        const fresh = now.filter((pid) => !old.includes(pid));
        // A scan takes time, so the old ones are looked for again once a new one has been seen.
        if (fresh.length > 0)
          context.expect(copiesOf(fleet, "w").filter((pid) => old.includes(pid))).toEqual([]);
        return fresh.length === 3 && fresh.includes(fleet.worker("w")?.pid ?? 0);
      });
      await upsetting;
    }
    await fleet.ok("down");
    context.expect([count(), (await watcher.ended).exitCode]).toEqual([[0, 0, 0], 0]);
  });

  test("that prints without end has a bounded log, with no watcher live", async (context) => {
    const fleet = aFleet(context);
    await fleet.spec({ workers: { loud: { command: ["yes", "x".repeat(2000)] }, quiet: SLEEPER } }).ok();
    const older = () => statSync(join(fleet.state, "logs/loud.log.1"), { throwIfNoEntry: false });
    const { mtimeMs } = await until(older);
    await until(() => older()?.mtimeMs !== mtimeMs);
    await fleet.ok("restart", "quiet");
    await fleet.ok("stop", "loud");
    const megabytes = Number.parseInt((await fleet.exec("du", ["-sm", fleet.state])).stdout);
    context.expect(megabytes).toBeLessThanOrEqual(22);
  });

  test("takes an edit one replica at a time, and a bad edit stops at the first", async (context) => {
    const fleet = aFleet(context);
    await watch(fleet.spec({ workers: { w: { ...SLEEPER, replicas: 3 } } }));
    fleet.spec({ workers: { w: { command: "exit 3", replicas: 3 } } });
    await until(() => (fleet.worker("w")?.restarts ?? 0) >= 3);
    context.expect(fleet.processes({}, /^sleep 100000/)).toHaveLength(2);
    fleet.spec({ workers: { w: { command: ["sleep", "200000"], replicas: 3 } } });
    await until(() => fleet.processes({}, /^sleep 200000/).length === 3);
  });

  test("stays stopped until `start`, which leaves a watcher", async (context) => {
    const fleet = aFleet(context);
    await fleet.spec({ workers: { w: { ...SLEEPER, replicas: 2 } } }).ok();
    await fleet.ok("stop", "w-1");
    await fleet.ok("--wait");
    context.expect(["w", "w-2"].map((name) => copiesOf(fleet, name).length)).toEqual([0, 1]);
    const typo = await fleet.run(["start", "ww"]);
    context
      .expect([typo.exitCode, typo.stderr])
      .toEqual([2, context.expect.stringContaining('Did you mean "w"?')]);
    await fleet.ok("start", "w");
    context
      .expect([copiesOf(fleet, "w").length, (await fleet.status()).watcher?.tends])
      .toEqual([1, "fleet"]);
  });

  test.skipIf(!hasSlurm)(
    "in an allocation sees its GPU, spreads over its nodes and follows its job",
    async (context) => {
      const { fleet, jobs } = await aFleetOnSlurm(context);
      const command =
        "echo $SLURM_JOB_ID $SLURMD_NODENAME gpu=$CUDA_VISIBLE_DEVICES >$RECONCILE_WORKER; exec sleep 100000";
      const allocations = { agent: { ...SMALL, gpus: 1, nodes: 2, mode: "on-demand" } };
      await watch(fleet.spec({ allocations, workers: { w: { command, allocation: "agent", replicas: 2 } } }));
      const seen = () => ["w", "w-2"].map((name) => readIfPresent(join(fleet.home, name))?.trim()).join();
      await until(() => seen() === "1 n300x gpu=0,1 n308x gpu=0");
      await fleet.exec("scancel", ["1"]);
      await until(() => /^2 n\w+ gpu=\d,2 n\w+ gpu=\d$/.test(seen()));
      await fleet.ok("down");
      context.expect([await jobs(), fleet.processes({}, /sleep 100000/)]).toEqual([[], []]);
    },
  );
});
