import { existsSync, statSync } from "node:fs";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { findCursor, loginArgv } from "../../../src/cursor/cli.ts";
import { hasCredentials } from "../../../src/cursor/credentials.ts";
import type { CursorWorker, WorkerSpec } from "../../../src/spec/types.ts";
import {
  type CursorMode,
  cursorDouble,
  type InstallerMode,
  serveInstaller,
} from "../../support/cursor-double.ts";
import { blocked, createSite, probedBy, replica, start } from "../launch/site.ts";

const KEY = { CURSOR_API_KEY: "key_0123456789" };
const PLAIN: CursorWorker = { labels: {}, extraArgs: [] };

const agent = (index = 1, cursor: Partial<CursorWorker> = {}, rest: Partial<WorkerSpec> = {}) =>
  replica({ cursor: { ...PLAIN, ...cursor }, ...probedBy({ kind: "cursor" }), ...rest }, index);

function withCursor(env: NodeJS.ProcessEnv = KEY) {
  const site = createSite(env);
  const double = cursorDouble(site.home);
  return { ...site, double, program: double.install() };
}

async function withInstaller(mode: InstallerMode) {
  const site = createSite(KEY);
  const installer = await serveInstaller(mode);
  onTestFinished(installer.close);
  Object.assign(site.fleet.cursor, { install: true, installUrl: installer.url });
  return { ...site, installer };
}

test("replicas run side by side, each with its own name, folder, data folder and port, and in no pool", async () => {
  const site = withCursor({ ...KEY, CURSOR_WORKER_POOL_NAME: "team", CURSOR_WORKER_LABELS_FILE: "/labels" });
  const launches = await Promise.all(
    [1, 2].map((index) => site.launch(agent(index, { labels: { gpu: "a b" } }))),
  );
  for (const launch of launches) void start(launch);
  await expect.poll(() => ["slurm-w", "slurm-w-2"].flatMap(site.double.runs)).toHaveLength(2);
  const data = site.path(".local/share/reconcile/test/cursor/w-2");
  const [run] = site.double.runs("slurm-w-2");
  expect(run).toMatchObject({ pool: false, hasKey: true, cwd: site.path("workers/w-2") });
  expect(run?.args.join(" ")).toBe(
    `--name slurm-w-2 --worker-dir ${site.path("workers/w-2")} --data-dir ${data} --management-addr 127.0.0.1:${launches[1]?.mark.port} --idle-release-timeout 0 --label gpu=a b start`,
  );
  expect(launches[1]?.session).toBe("cursor-worker-w-2");
  expect(statSync(data).mode & 0o777).toBe(0o700);
});

test("many replicas share one --help and one status, and no port", async () => {
  const site = withCursor({});
  site.double.logIn();
  const launches = await Promise.all(
    Array.from({ length: 200 }, (_, offset) => site.launch(agent(offset + 1))),
  );
  const again = await site.launch(agent());
  expect(new Set([...launches, again].map(({ mark }) => mark.port)).size).toBe(201);
  expect(site.double.calls()).toEqual([
    ["worker", "--help"],
    ["status", "--format", "json"],
  ]);
});

test("a written name gets the replica's suffix, and an old build gets no --data-dir", async () => {
  const site = withCursor();
  site.double.beOldBuild();
  void start(await site.launch(agent(2, { name: "box" })));
  await expect.poll(() => site.double.runs("box-2")).toHaveLength(1);
});

test("health follows the metrics, and a written probe never hides a session", async () => {
  const site = withCursor();
  const launch = await site.launch(agent());
  expect(await site.probe(agent(), launch.mark)).toMatchObject({ state: "unknown" });
  void start(launch);
  await expect.poll(() => site.double.runs("slurm-w")).toHaveLength(1);
  const failing = agent(1, {}, probedBy({ kind: "command", command: ["sh", "-c", "exit 1"] }));
  const cases: [CursorMode, string, string][] = [
    ["idle", "idle", "failing"],
    ["busy", "busy", "busy"],
    ["busy-disconnected", "busy", "busy"],
    ["disconnected", "disconnected", "disconnected"],
    ["broken-metrics", "unknown", "failing"],
  ];
  for (const [mode, ...states] of cases) {
    site.double.steer("slurm-w", mode);
    const healths = await Promise.all([agent(), failing].map((worker) => site.probe(worker, launch.mark)));
    expect(
      healths.map(({ state }) => state),
      mode,
    ).toEqual(states);
  }
});

test("with no credentials it gives the login command, and recovers once that has run", async () => {
  const site = withCursor({});
  expect(await site.prepare(agent())).toEqual(
    blocked("LoginNeeded", `NO_OPEN_BROWSER=1 ${site.program} login`),
  );
  expect(await hasCredentials(site.program, PLAIN, site.env)).toBe(false);
  const [program, ...args] = loginArgv(site.program);
  await execa(program, args, { env: site.env, extendEnv: false });
  expect(await hasCredentials(site.program, PLAIN, site.env)).toBe(true);
  expect(await site.prepare(agent())).toMatchObject({ ready: true });
});

test("a token file serves once it holds a token, and so does a key in envFile", async () => {
  const site = withCursor({});
  const authTokenFile = site.write("token", "");
  expect(await site.prepare(agent(1, { authTokenFile }))).toEqual(blocked("LoginNeeded", authTokenFile));
  site.write("token", "token");
  void start(await site.launch(agent(1, { authTokenFile })));
  void start(await site.launch(agent(2, {}, { envFile: site.write("vars", "CURSOR_API_KEY=key_1") })));
  await expect.poll(() => ["slurm-w", "slurm-w-2"].flatMap(site.double.runs)).toHaveLength(2);
});

test("another program named agent is passed over, and Cursor's is found under that name", async () => {
  const site = createSite(KEY);
  site.write("bin/agent", "#!/bin/sh\necho 'Usage: agent, a monitoring daemon'");
  expect(await site.prepare(agent())).toEqual(blocked("CursorMissing", "cursor.install"));
  const real = cursorDouble(site.home).install(site.path("elsewhere"));
  const program = site.write(".local/bin/agent", `#!/bin/sh\nexec ${real} "$@"`);
  expect(await findCursor(site.env)).toMatchObject({ program });
  expect((await site.launch(agent())).argv[0]).toBe(program);
});

test("a CLI that does not run is named, in its own words but without the key", async () => {
  const site = createSite(KEY);
  site.write("bin/cursor-agent", '#!/bin/sh\necho "GLIBC not found for $CURSOR_API_KEY" >&2; exit 1');
  expect(await site.prepare(agent())).toEqual(blocked("CursorBroken", "GLIBC not found for ***"));
});

test("a missing CLI is installed once, even where the replica that asked first is called off", async () => {
  const site = await withInstaller("works");
  const callOff = new AbortController();
  const first = site.prepare(agent(), undefined, callOff.signal);
  const rest = Promise.all([2, 3, 4].map((index) => site.launch(agent(index))));
  callOff.abort();
  expect(await first).toMatchObject({ reason: "Interrupted" });
  expect((await rest).map(({ argv }) => argv[0])).toEqual(
    Array(3).fill(site.path(".local/bin/cursor-agent")),
  );
  expect(site.installer.downloads()).toBe(1);
});

test.each<[InstallerMode, string]>([
  ["not-found", "404"],
  ["cut-short", "could not be downloaded"],
  ["script-fails", "Unsupported architecture"],
])("an installer that is %s is not retried at once, and an install by hand is seen", async (mode, words) => {
  const site = await withInstaller(mode);
  for (const index of [1, 2])
    expect(await site.prepare(agent(index))).toEqual(blocked("CursorInstallFailed", words));
  expect(site.installer.downloads()).toBe(1);
  expect(existsSync(site.path(".local/bin"))).toBe(false);
  cursorDouble(site.home).install();
  expect(await site.prepare(agent())).toMatchObject({ ready: true });
});

test("the double locks its data folder, is not ready while busy, and ends as it is told", async () => {
  const site = withCursor();
  const launch = await site.launch(agent());
  const first = start(launch);
  await expect.poll(() => site.double.runs("slurm-w")).toHaveLength(1);
  expect((await start(await site.launch(agent()))).stderr).toContain("already running for this data dir");
  site.double.steer("slurm-w", "busy");
  expect((await fetch(`http://127.0.0.1:${launch.mark.port}/readyz`)).status).toBe(503);
  site.double.steer("slurm-w", "exit");
  expect((await first).exitCode).toBe(0);
  site.double.always("slurm-w", "crash");
  expect((await start(launch)).exitCode).toBe(1);
});
