import { describe, test } from "vitest";
import { cursorDouble } from "../support/cursor-double.ts";
import type { TestFleet } from "../support/fleet.ts";
import { aFleet, SLEEPER, until, watch } from "../support/real.ts";

const AGENT = { cursor: { install: false }, workers: { a: { cursor: true } } };

function withBusyAgent(fleet: TestFleet): TestFleet {
  const cursor = cursorDouble(fleet.home);
  cursor.install();
  cursor.logIn();
  cursor.always("slurm-a", "busy");
  return fleet.spec(AGENT);
}

describe.concurrent("everyday use", () => {
  test("`start` right after a login does not report the stall that it ends", async (context) => {
    const fleet = aFleet(context).spec(AGENT);
    const cursor = cursorDouble(fleet.home);
    cursor.install();
    await watch(fleet);
    context.expect(await fleet.run(["start", "a"])).toMatchObject({ exitCode: 1 });
    cursor.logIn();
    context.expect(await fleet.run(["start", "a"])).toMatchObject({ exitCode: 0 });
  });

  test.for([
    ["SIGINT", true, "the watcher will finish it"],
    ["SIGINT", false, "no watcher is live"],
    ["--timeout", true, "the watcher will finish it"],
  ] as const)("`down` left by %s (watched: %s) says: %s", async ([way, watched, words], context) => {
    const fleet = withBusyAgent(aFleet(context));
    if (watched) await watch(fleet);
    await fleet.ok("--wait");

    const down = fleet.run(way === "SIGINT" ? ["down"] : ["down", way, "1s"]);
    let said = "";
    down.stderr?.on("data", (chunk) => (said += chunk));
    await until(() => said.includes("not busy"));
    if (way === "SIGINT") down.kill(way);
    context.expect(await down).toMatchObject({
      exitCode: way === "SIGINT" ? 130 : 1,
      stderr: context.expect.stringContaining(words),
    });
    if (watched) context.expect(await fleet.ok("status")).toContain("Going down: it waits for a.");
  });

  test.for([
    ["down", "start a"],
    ["stop a", "start a"],
    ["pause", "resume"],
  ] as const)("a waiting `%s` ends when `%s` calls it off", async ([first, second], context) => {
    const fleet = withBusyAgent(aFleet(context));
    await watch(fleet);
    await fleet.ok("--wait");
    const waiting = fleet.run(first.split(" "));
    await until(() => fleet.worker("a")?.waiting);
    await fleet.ok(...second.split(" "));
    context
      .expect(await waiting)
      .toMatchObject({ exitCode: 1, stderr: context.expect.stringContaining("called off") });
  });

  test("a new replica is listed beside its siblings, and `start` says where there is none", async (context) => {
    const spec = (replicas: number) => ({
      workers: { a: { ...SLEEPER, replicas }, b: SLEEPER, none: { ...SLEEPER, replicas: 0 } },
    });
    const fleet = aFleet(context).spec(spec(1));
    await watch(fleet);
    await fleet.spec(spec(2)).ok("--wait");
    context.expect((await fleet.status()).workers.map(({ name }) => name)).toEqual(["a", "a-2", "b"]);
    context.expect((await fleet.run(["start", "none"])).stderr).toContain("none has no replicas");
  });
});
