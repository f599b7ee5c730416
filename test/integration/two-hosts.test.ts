import { setTimeout as sleep } from "node:timers/promises";
import { describe, type TestContext, test } from "vitest";
import { signalProcess } from "../../src/system/signal.ts";
import { hasSlurm } from "../support/cluster.ts";
import { loginNode } from "../support/login-node.ts";
import { aFleetOnSlurm, copiesOf, isRoot, kill, SLEEPER, SMALL, until } from "../support/real.ts";

const TAKEOVER_MS = 90_000;

/** A fleet watched from login1, with a standby on login2. */
async function twoWatchers(context: TestContext) {
  const { fleet, jobs, everMade } = await aFleetOnSlurm(context);
  fleet.spec({ allocations: { agent: SMALL }, workers: { w: { ...SLEEPER, replicas: 2 } } });
  const [first, second] = [loginNode(fleet, "login1"), loginNode(fleet, "login2")];
  const leader = first.run("--watch");
  await until(() => fleet.published()?.settled);
  const standby = second.run("--watch");
  let said = "";
  standby.stderr?.on("data", (text) => (said += text));
  await until(() => said.includes("Standing by for the watcher on login1"));
  const copies = () => ["w", "w-2"].map((name) => copiesOf(fleet, name));
  const tookOver = () => until(() => said.includes("Watching"), TAKEOVER_MS);
  return { fleet, jobs, everMade, first, second, leader, standby, copies, tookOver };
}

describe.skipIf(!hasSlurm || !isRoot).concurrent("with two login nodes", { timeout: 180_000 }, () => {
  test("every command works from the other one", async (context) => {
    const { second, leader, standby, jobs, copies } = await twoWatchers(context);
    const status = JSON.parse((await second.run("status", "--json")).stdout);
    context.expect(status).toMatchObject({ watcher: { host: "login1" }, workers: [{ host: "login1" }, {}] });
    context.expect((await second.run("exec", "--", "printenv", "SLURM_JOB_ID")).stdout).toBe("1");
    context.expect((await second.run("logs", "w")).exitCode).toBe(0);
    const attach = await second.run("attach", "w");
    context.expect(attach.stdout + attach.stderr).toMatch(/ssh .*login1/);
    context.expect((await second.run("stop", "w-2")).exitCode).toBe(0);
    context.expect(copies().map(({ length }) => length)).toEqual([1, 0]);
    context.expect((await second.run("down")).exitCode).toBe(0);
    context.expect([await jobs(), copies()]).toEqual([[], [[], []]]);
    context.expect([(await leader).exitCode, (await standby).exitCode]).toEqual([0, 0]);
  });

  test("a killed watcher's workers stay where they are, and move when they exit", async (context) => {
    const { fleet, second, leader, everMade, jobs, copies, tookOver } = await twoWatchers(context);
    const before = copies();
    leader.kill("SIGKILL");
    await tookOver();
    await second.run("--wait");
    context.expect([await everMade(), copies()]).toEqual([["1"], before]);
    kill(before[0]?.[0]);
    await until(() => fleet.worker("w")?.host === "login2" && fleet.worker("w")?.ready);
    context.expect(copies()).toEqual([[fleet.worker("w")?.pid], before[1]]);
    context.expect((await second.run("down")).exitCode).toBe(0);
    context.expect([await jobs(), copies()]).toEqual([[], [[], []]]);
  });

  test("a watcher that was frozen does nothing once it thaws", async (context) => {
    const { fleet, second, leader, everMade, copies, tookOver } = await twoWatchers(context);
    const before = copies();
    leader.kill("SIGSTOP");
    await fleet.exec("scancel", ["1"]);
    await tookOver();
    leader.kill("SIGCONT");
    await until(() => fleet.allocation()?.jobId === "2" && fleet.allocation()?.ready);
    await sleep(3000);
    context.expect(JSON.parse((await second.run("status", "--json")).stdout).watcher.host).toBe("login2");
    context.expect([await everMade(), copies()]).toEqual([["1", "2"], before]);
  });

  test.for(["SIGKILL", "SIGSTOP"] as const)("workers move off a host lost to %s", async (signal, context) => {
    const { fleet, first, everMade, copies } = await twoWatchers(context);
    const signalAll = (which: NodeJS.Signals) => first.processes().map((pid) => signalProcess(pid, which));
    // Stopped first, so that no process sees another die.
    signalAll("SIGSTOP");
    signalAll(signal);
    await until(
      () => fleet.published()?.workers.every(({ host, ready }) => host === "login2" && ready),
      TAKEOVER_MS,
    );
    const moved = fleet.published()?.workers.map(({ pid }) => [pid]);
    signalAll("SIGCONT");
    await until(() => copies().flat().length === 2);
    context.expect([await everMade(), copies()]).toEqual([["1"], moved]);
  });

  test("--takeover brings live workers over", async (context) => {
    const { fleet } = await aFleetOnSlurm(context);
    const [first, second] = [
      loginNode(fleet.spec({ workers: { w: SLEEPER } }), "login1"),
      loginNode(fleet, "login2"),
    ];
    await first.run("--wait");
    await second.run("--wait");
    context.expect([fleet.worker("w")?.host, copiesOf(fleet, "w").length]).toEqual(["login1", 1]);
    await second.run("--wait", "--takeover");
    context.expect([fleet.worker("w")?.host, copiesOf(fleet, "w").length]).toEqual(["login2", 1]);
  });
});
