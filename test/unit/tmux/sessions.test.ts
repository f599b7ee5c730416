import { chmodSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { MARKER } from "../../../src/tmux/launch-file.ts";
import { createSessions } from "../../../src/tmux/sessions.ts";
import { carrying, FLEET, read, sandbox, tmux } from "./sandbox.ts";

function setUp() {
  const { root, env } = sandbox();
  const sessions = createSessions({ fleet: FLEET, env: { ...env, TMUX: `${root}/other,1,0` } });
  const open = (name: string) => sessions.open({ name, argv: ["sleep", "600"], env, cwd: root });
  return { root, env, sessions, open, names: () => tmux(env, "list-sessions", "-F", "#S") };
}

test("of twenty opens of one name, one opens it, and no launch file stays", async () => {
  const { sessions, open, names } = setUp();
  const outcomes = await Promise.all(Array.from({ length: 20 }, () => open("one")));
  expect(outcomes.filter((outcome) => outcome === "opened")).toHaveLength(1);
  expect(names()).toBe("one");
  await expect.poll(() => readdirSync(sessions.runFolder())).toEqual([]);
});

test("text stays text at any length, and the environment stays out of tmux", async () => {
  const { root, env, sessions, open } = setUp();
  const text = `'"$(x) #{pid} %s \\ é\n\t${"long ".repeat(10_000)};`;
  const given = { ...env, SECRET: text, "BASH_FUNC_module%%": text, UID: "7" };
  const script = `fs.writeFileSync("out", JSON.stringify([process.argv[1], process.env]))`;
  await open("other");
  const argv = [process.execPath, "-e", script, text];
  await sessions.open({ name: "a.b:#{c};", argv, env: { ...given, [MARKER]: "a worker's" }, cwd: root });
  await expect.poll(() => read(join(root, "out"))).toMatch(/]$/);
  const [argument, seen] = JSON.parse(read(join(root, "out")));
  expect(argument).toBe(text);
  expect(seen).toMatchObject(given);
  expect(Object.keys(seen).filter((name) => /^(RECONCILE|TMUX$)/.test(name))).toEqual([]);
  expect(tmux(env, "show-environment", "-g")).not.toMatch(/SECRET|HOME/);
});

test("a hostile ~/.tmux.conf changes nothing, a name matches exactly, and the server ends when empty", async () => {
  const { root, sessions, open, names } = setUp();
  writeFileSync(join(root, ".tmux.conf"), "set -g destroy-unattached on\nset -g exit-empty off\n");
  await open("job-10");
  await sessions.close("job-1");
  expect(names()).toBe("job-10");
  await sessions.close("job-10");
  await expect.poll(() => carrying(`${root}/`)).toEqual([]);
  await sessions.close("job-10");
});

test("a server whose whole folder was deleted is repaired, not doubled", async () => {
  const { sessions, open, names } = setUp();
  await open("one");
  await expect.poll(() => readdirSync(sessions.runFolder())).toEqual([]);
  rmSync(dirname(sessions.runFolder()), { recursive: true });
  expect(await open("one")).toBe("exists");
  expect(names()).toBe("one");
});

test("it names what is wrong: the folder, the run folder's mode, a missing tmux", async () => {
  const { root, env, sessions, open } = setUp();
  const session = { name: "one", argv: ["true"], env, cwd: root };
  await expect(sessions.open({ ...session, cwd: join(root, "none") })).rejects.toThrow("no such folder");
  const without = createSessions({ fleet: FLEET, env: { ...env, PATH: root } });
  await expect(without.open(session)).rejects.toThrow("tmux is not on PATH");
  chmodSync(sessions.runFolder(), 0o755);
  await expect(open("one")).rejects.toThrow("mode 755");
});
