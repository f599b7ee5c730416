import { renameSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import type { TestFleet } from "../support/fleet.ts";
import { loginNode } from "../support/login-node.ts";
import { aFleet, isRoot, kill, until } from "../support/real.ts";
import { inTerminal } from "../support/terminal.ts";

const ECHO = { command: 'echo "hello $RECONCILE_REPLICA"; exec cat', replicas: 2 };

/** What a command that does not end has printed so far. */
function running(fleet: TestFleet, ...args: string[]): () => string {
  let text = "";
  fleet.run(args).stdout?.on("data", (chunk) => (text += String(chunk)));
  return () => text;
}

describe.concurrent("logs, events and attach", () => {
  test("logs names each replica, and follows a rotation and a new replica", async (context) => {
    const { expect } = context;
    const fleet = aFleet(context);
    await fleet.spec({ workers: { web: ECHO } }).ok("--watch", "--detach");
    const followed = running(fleet, "logs", "-F", "web");
    await until(() => followed().includes("hello 1") && followed().includes("hello 2"));
    expect(await fleet.ok("logs", "web")).toBe("web   | hello 1\nweb-2 | hello 2");
    expect(await fleet.ok("logs", "web-1")).toBe("hello 1");
    expect(await fleet.ok("logs")).toMatch(/web-2 +Started as pid/);

    const log = join(fleet.state, "logs/web.log");
    renameSync(log, `${log}.1`);
    await fleet.ok("restart", "web-1");
    fleet.spec({ workers: { web: { ...ECHO, replicas: 3 } } });
    await until(() => followed().includes("web-3 | hello 3") && followed().split("hello 1").length === 3);
    expect(await fleet.ok("logs", "-n", "2", "web-1")).toBe("hello 1\nhello 1");

    const slips = [["wbe"], ["-f", "web"], ["-n", "many", "web"]].map((args) => fleet.run(["logs", ...args]));
    expect((await Promise.all(slips)).map(({ exitCode, stderr }) => `${exitCode} ${stderr}`)).toEqual([
      expect.stringMatching(/^2 .*Did you mean "web"/),
      expect.stringMatching(/^2 .*logs -F web/),
      expect.stringMatching(/^2 .*number of lines/),
    ]);
  });

  test("events gives each transition with its cause, and follows", async (context) => {
    const { expect } = context;
    const fleet = aFleet(context);
    await fleet.spec({ workers: { web: ECHO } }).ok("--watch", "--detach");
    const followed = running(fleet, "events", "--json", "--follow");
    await until(() => followed().includes("Started") && fleet.worker("web-2")?.ready);
    kill(fleet.worker("web-2")?.pid);
    await until(() => followed().split('"reason":"Started"').length === 4);
    expect(
      followed()
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toEqual(fleet.events());
    expect(await fleet.ok("events", "web")).toMatch(
      /web-2 +running → backoff \(Exited\): It was killed by signal 9/,
    );
    expect(await fleet.ok("events", "web-1")).not.toContain("web-2");
  });

  test("attach works from inside another tmux, and says how to leave", async (context) => {
    const fleet = aFleet(context);
    await fleet.spec({ workers: { web: ECHO } }).ok("--wait");
    const terminal = await inTerminal(fleet, ["attach", "web-2"]);
    await until(async () => /hello 2[^]*Ctrl-b Ctrl-b d/.test(await terminal.screen()));
    await terminal.press("typed", "Enter");
    await until(async () => (await fleet.ok("logs", "web-2")).includes("typed"));
    await terminal.press("C-b", "d");
    await until(async () => (await terminal.screen()).includes("exit 0"));
    context.expect((await fleet.status()).workers[1]).toMatchObject({ state: "running", restarts: 0 });
  });

  test.skipIf(!isRoot)(
    "from another login node, logs works and attach gives the ssh command",
    async (context) => {
      const { expect } = context;
      const fleet = aFleet(context).spec({ workers: { web: ECHO } });
      await loginNode(fleet, "login7").run("--wait");
      await until(async () => (await fleet.ok("logs", "web-2")) === "hello 2");
      const { exitCode, stderr } = await fleet.run(["attach", "web-2"]);
      expect([exitCode, stderr]).toEqual([
        1,
        expect.stringMatching(/ssh -t login7 .*reconcile attach web-2 -f /),
      ]);
    },
  );
});
