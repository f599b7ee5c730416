import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { cursorDouble } from "../support/cursor-double.ts";
import { aFleet, SLEEPER, until, watch } from "../support/real.ts";
import { inTerminal } from "../support/terminal.ts";

async function lastScreen(terminal: Awaited<ReturnType<typeof inTerminal>>): Promise<string> {
  await until(async () => /exit \d+$/m.test(await terminal.screen()));
  return terminal.screen("-J", "-S", "-");
}

describe.concurrent("`start` of a Cursor worker on a terminal", () => {
  test("names an envFile that is missing", async (context) => {
    const fleet = aFleet(context).spec({ workers: { a: { cursor: true, envFile: "absent.env" } } });
    cursorDouble(fleet.home).install();
    const screen = await lastScreen(await inTerminal(fleet, ["start", "a"]));
    context.expect(screen).toMatch(/^a is stalled: envFile \S+absent\.env does not exist/m);
    context.expect(screen).toMatch(/^exit 1$/m);
  });

  test("runs the login that it offers", async (context) => {
    const fleet = aFleet(context).spec({ workers: { a: { cursor: true } } });
    cursorDouble(fleet.home).install();
    const terminal = await inTerminal(fleet, ["start", "a"]);
    await until(async () => (await terminal.screen("-J")).includes("[Y/n]"));
    await terminal.press("Enter");
    context.expect(await lastScreen(terminal)).toMatch(/^a: running[^]*^exit 0$/m);
  });

  test.for([
    ["C-d", /^a is stalled: Cursor has no credentials[^]*^exit 1$/m],
    ["C-c", /exit 130$/m],
  ] as const)("does not pass for done after %s at the offer of a login", async ([key, outcome], context) => {
    const fleet = aFleet(context).spec({ workers: { a: { cursor: true } } });
    cursorDouble(fleet.home).install();
    const terminal = await inTerminal(fleet, ["start", "a"]);
    await until(async () => (await terminal.screen("-J")).includes("[Y/n]"));
    await terminal.press(key);
    context.expect(await lastScreen(terminal)).toMatch(outcome);
  });
});

test.concurrent("`status --refresh` looks for itself where it cannot ask the watcher", async (context) => {
  const fleet = aFleet(context).spec({ workers: { w: SLEEPER } });
  const { pid } = await watch(fleet);
  rmSync(join(fleet.state, "inbox"), { recursive: true });
  writeFileSync(join(fleet.state, "inbox"), "");
  context.expect(JSON.parse(await fleet.ok("status", "--refresh", "--json"))).toMatchObject({
    watcher: { pid },
    unsaved: context.expect.stringContaining(fleet.state),
    workers: [{ name: "w", state: "running" }],
  });
});

test.concurrent("a command that needs a name says that the fleet has none", async (context) => {
  const fleet = aFleet(context).spec({ workers: {} });
  context.expect(await fleet.run(["stop"])).toMatchObject({ exitCode: 2, stderr: "The fleet is empty." });
});
