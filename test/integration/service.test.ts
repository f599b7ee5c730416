import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { describe, type TestContext, test } from "vitest";
import { liveHolder } from "../../src/state/lease.ts";
import { which } from "../../src/system/which.ts";
import { hasSlurm } from "../support/cluster.ts";
import type { TestFleet } from "../support/fleet.ts";
import { loginNode } from "../support/login-node.ts";
import { aFleet, aFleetOnSlurm, copiesOf, isRoot, kill, SLEEPER, until } from "../support/real.ts";
import { type Site, serviceDoubles } from "../support/service-doubles.ts";

const SECRET = "hunter2-hunter2";

/** A user whose spec and data folder have a name that units, crontabs and shells would each misread. */
function aUser(context: TestContext, site: Site, fleet = aFleet(context)) {
  const odd = join(fleet.home, `50%h ${"${HOME}"} $x "it's"`);
  mkdirSync(odd);
  writeFileSync(join(odd, "fleet.yaml"), JSON.stringify({ workers: { w: SLEEPER } }));
  Object.assign(fleet.env, {
    XDG_DATA_HOME: odd,
    RECONCILE_FILE: join(odd, "fleet.yaml"),
    CURSOR_API_KEY: SECRET,
    GITHUB_TOKEN: SECRET,
    https_proxy: `http://me:${SECRET}@proxy.invalid`,
  });
  return { fleet, ...serviceDoubles(fleet, site) };
}

const watcherOf = (fleet: TestFleet) => {
  const holder = liveHolder(fleet.state);
  return holder?.role === "watcher" ? holder.pid : undefined;
};
const watchers = (fleet: TestFleet) => fleet.processes({}, /^\S*node .*--supervised/);
const filesWithSecret = async (fleet: TestFleet, ...more: string[]) =>
  (await fleet.exec("grep", ["-rlF", SECRET, fleet.home, ...more])).stdout;

describe.concurrent("service", () => {
  test("a systemd unit takes over from a detached watcher, spares the workers, and leaves down down", async (context) => {
    const { expect } = context;
    const { fleet, calls, unitPid } = aUser(context, { systemd: true, cron: true });
    await fleet.ok("--watch", "--detach");
    const worker = await until(() => copiesOf(fleet, "w")[0]);
    await fleet.ok("service", "install");
    expect(watcherOf(fleet)).toBe(unitPid());
    expect(calls()).toContain("loginctl --no-ask-password enable-linger");
    expect(await filesWithSecret(fleet)).toBe("");

    const folder = join(fleet.home, ".config/systemd/user");
    const [unit = ""] = readdirSync(join(folder, "default.target.wants"));
    if (which("systemd-analyze", process.env)) {
      const verified = await fleet.exec("systemd-analyze", ["--user", "verify", join(folder, unit)], {
        env: { XDG_RUNTIME_DIR: fleet.root },
      });
      expect([verified.exitCode, verified.stderr.includes(unit)]).toEqual([0, false]);
    }
    const systemctl = (verb: string) => fleet.exec("systemctl", ["--user", verb, unit]);
    await systemctl("stop");
    await until(() => watchers(fleet).length === 0);
    await systemctl("start");
    await until(() => watcherOf(fleet) === unitPid() && fleet.published()?.settled);
    expect(copiesOf(fleet, "w")).toEqual([worker]);

    rmSync(join(fleet.root, "linger"));
    expect((await fleet.run(["doctor"])).stdout).toMatch(
      /FAIL +service +Lingering is off.*\n.*loginctl enable-linger/,
    );

    await fleet.ok("down");
    await until(() => watchers(fleet).length === 0);
    await systemctl("start");
    await until(() => !existsSync(`/proc/${unitPid()}/cwd`));
    expect(copiesOf(fleet, "w")).toEqual([]);

    await fleet.ok("start", "w");
    expect(watcherOf(fleet)).toBe(unitPid());
    expect((await fleet.run(["service", "uninstall"])).stderr).toContain("No watcher is live now");
    expect(readdirSync(folder, { recursive: true })).toEqual(["default.target.wants"]);
    expect(copiesOf(fleet, "w")).toHaveLength(1);
  });

  test("cron is chosen where lingering is refused, keeps other lines, and revives the fleet after a reboot", async (context) => {
    const { expect } = context;
    const { fleet, crontab, setCrontab, runCron } = aUser(context, {
      systemd: true,
      lingering: "refused",
      cron: true,
    });
    const theirs = "MAILTO=me\n\n# backups\n0 3 * * * backup +\\%F\n";
    setCrontab(theirs);
    expect((await fleet.run(["service", "install"])).stderr).toContain("Using cron");
    await fleet.ok("service", "install", "--via", "cron");
    const installed = crontab();
    expect(installed.startsWith(theirs)).toBe(true);
    expect(installed.slice(theirs.length).trim().split("\n")).toHaveLength(2);
    expect(await filesWithSecret(fleet, join(fleet.root, "crontab"))).toBe("");

    await until(() => copiesOf(fleet, "w")[0]);
    await fleet.tmux("kill-server");
    await until(() => fleet.processes().length === 0);
    expect(await runCron("@reboot")).toMatchObject([{ exitCode: 0, stdout: "", stderr: "" }]);
    await until(() => copiesOf(fleet, "w").length === 1);
    await runCron("*/5 * * * *");
    expect(watchers(fleet)).toHaveLength(1);

    await fleet.ok("down");
    await until(() => watchers(fleet).length === 0);
    await runCron("@reboot");
    expect(watchers(fleet)).toEqual([]);
    await fleet.ok("--watch", "--detach");
    await fleet.ok("service", "uninstall");
    expect(crontab()).toBe(theirs);
    expect(await runCron("@reboot", installed)).toMatchObject([{ stdout: "", stderr: "" }]);
  });

  test.skipIf(!isRoot)(
    "a crontab that login nodes share acts only on the node that it is for",
    async (context) => {
      const { expect } = context;
      const { fleet, crontab, runCron } = aUser(context, { cron: true });
      const other = loginNode(fleet, "login2");
      expect((await other.run("service", "install")).stderr).toContain("on login2");
      await runCron("@reboot");
      expect(watchers(fleet)).toHaveLength(1);

      expect((await fleet.run(["service", "install"])).stderr).toContain("stands by");
      await runCron("*/5 * * * *");
      await until(() => watchers(fleet).length === 2 && copiesOf(fleet, "w").length === 1);
      await fleet.ok("service", "uninstall", "--here");
      expect(crontab()).toContain("default login2");
      expect(crontab()).not.toContain(`default ${hostname()}`);
      expect((await fleet.run(["service", "uninstall"])).stderr).toContain("`crontab -e` on login2");
    },
  );

  test("where nothing is allowed it says why, and a crontab that cannot be read is not written", async (context) => {
    const { expect } = context;
    const { fleet, calls } = aUser(context, {});
    const { exitCode, stderr } = await fleet.run(["service", "install"]);
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/connect to bus.*not allowed.*--via job/);
    expect(calls()).not.toContain("crontab -");
    expect((await fleet.run(["service", "install", "--time", "1h"])).exitCode).toBe(2);
  });

  test.skipIf(!hasSlurm)(
    "a job runs the watcher, queues its successor, and ends with the fleet",
    async (context) => {
      const { expect } = context;
      const { fleet, cluster, jobs } = await aFleetOnSlurm(context);
      aUser(context, {}, fleet);
      const expectJobs = (...wanted: string[]) =>
        until(
          async () =>
            (await jobs())
              .map((job) => job.replace(/^\d+ /, ""))
              .sort()
              .join() === wanted.join(),
        );
      const running = () => cluster.slurm("squeue", "--noheader", "--states=R", "--format=%i");
      const refused = await fleet.run(["service", "install", "--via=job", "--partition=nowhere"]);
      expect([refused.exitCode, refused.stderr]).toEqual([
        1,
        expect.stringContaining("no partition nowhere"),
      ]);

      await fleet.ok("service", "install", "--via", "job");
      expect(await cluster.slurm("squeue", "--noheader", "--format=%j %P %l")).toBe(
        "reconcile.default cpu 2-00:00:00",
      );
      const first = await running();
      expect(readFileSync(`/proc/${watcherOf(fleet)}/environ`, "utf8")).toContain(`SLURM_JOB_ID=${first}\0`);
      expect(await filesWithSecret(fleet, join(cluster.folder, "state"))).toBe("");
      const died = watcherOf(fleet);
      kill(died);
      await until(() => (watcherOf(fleet) ?? died) !== died);

      // What Slurm does as the time limit nears, and then at it.
      await cluster.slurm("scancel", "--batch", "--signal=USR1", first);
      await expectJobs("reconcile.default PD", "reconcile.default R");
      const old = watcherOf(fleet);
      await cluster.slurm("scancel", first);
      await until(() => (watcherOf(fleet) ?? old) !== old && copiesOf(fleet, "w").length === 1);

      await fleet.ok("down");
      await expectJobs();
      await fleet.ok("--watch", "--detach");
      await expectJobs("reconcile.default R");
      await fleet.ok("service", "uninstall");
      await expectJobs();
    },
  );
});
