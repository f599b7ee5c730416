import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { hasSlurm } from "../support/cluster.ts";
import { aFleet, aFleetOnSlurm, kill, SLEEPER, SMALL, until, watch } from "../support/real.ts";
import { inTerminal } from "../support/terminal.ts";

const TROUBLED = {
  allocations: {
    refused: { ...SMALL, partition: "nope" },
    endless: { ...SMALL, time: "30d" },
    held: { ...SMALL, extraArgs: ["--begin=now+1hour"] },
  },
  workers: {
    missing: { command: ["no-such-program"] },
    script: { command: "no-such-program --flag" },
    locked: { command: ["./reconcile.yaml"] },
    homeless: { ...SLEEPER, dir: "nowhere" },
    keyless: { ...SLEEPER, envFile: "no.env" },
    unclonable: { ...SLEEPER, repo: { url: "/nonexistent/repo.git" } },
    crashing: { command: "echo no config; exit 3" },
  },
};

/** The cause, and then the fix. */
const FINDINGS = {
  refused: /Refused: .*invalid partition.*Edit the spec/,
  endless: /CannotStart: .*more time.*(Lower `time`|Ask for less)/,
  held: /CannotStart: .*on hold.*scontrol release/,
  missing: /ProgramMissing: no-such-program is not on .*Install it/,
  script: /ProgramMissing: .*code 127.*correct `command`[^]*no-such-program: .*not found/,
  locked: /ProgramNotExecutable: .*chmod \+x/,
  homeless: /FolderMissing: .*nowhere.*dir/,
  keyless: /EnvFileUnreadable: .*no\.env.*envFile/,
  unclonable: /CloneFailed: .*does not exist.*Check/,
  crashing: /code 3.*`reconcile logs crashing`[^]*Last output: no config/,
};

describe.concurrent("status", () => {
  test.skipIf(!hasSlurm)(
    "gives the cause and the fix of thirteen things that can be wrong",
    async (context) => {
      const { expect } = context;
      const { fleet } = await aFleetOnSlurm(context);
      const watcher = await watch(fleet.spec(TROUBLED));
      await fleet.exec("scontrol", ["uhold", await until(() => fleet.allocation("held")?.jobId)]);
      await fleet.ok("status", "--refresh");
      await until(() => fleet.published()?.allocations.every(({ state }) => state === "stalled"));
      // Its backoff is then long enough to be seen.
      await until(() => (fleet.worker("crashing")?.failures ?? 0) >= 5);
      const text = await until(async () => /^crashing +backoff[^]*/m.exec(await fleet.ok("status"))?.input);
      expect(text).toMatch(/^✗ Needs attention: /);
      for (const [name, finding] of Object.entries(FINDINGS))
        expect.soft(text.split(/\n(?=\S)/).find((row) => row.startsWith(`${name} `))).toMatch(finding);

      fleet.spec("workers:\n  w: {comand: x}\n");
      fleet.shim("squeue", "echo 'squeue: error: Unable to contact slurm controller' >&2; exit 1");
      const worse = await fleet.ok("status", "--refresh");
      expect(worse).toMatch(/correct the file:\n.*reconcile\.yaml:2:\d+: .*Did you mean "command"/);
      expect(worse).toMatch(/Unable to contact slurm controller.\n.*as last seen.*scontrol ping/);

      kill(watcher.pid);
      await watcher.ended;
      expect(await fleet.ok("status")).toMatch(/No watcher is live.*`reconcile --watch --detach`/);
    },
  );

  test.skipIf(!hasSlurm)("with a watcher asks Slurm nothing and loads no heavy library", async (context) => {
    const { expect } = context;
    const { fleet } = await aFleetOnSlurm(context);
    await watch(fleet.spec({ allocations: { a: { ...SMALL, gpus: 1 } }, workers: { w: SLEEPER } }));
    await until(() => fleet.allocation()?.ready);
    const spy = join(fleet.root, "spy.cjs");
    writeFileSync(spy, 'process.on("exit", () => console.error(Object.keys(require.cache).join("\\n")));');
    const env = { PATH: "/nonexistent", NODE_OPTIONS: `--require ${spy}` };
    const { stdout, stderr } = await fleet.run(["status"], { env });
    expect(stdout).toMatch(/^✓ All is well[^]*^a +running +1 .*█{8} \S+ +0\.0 held, 0\.0 used$/m);
    expect(stderr.match(/dist\/.*/g)).toEqual(["dist/quick-status.js"]);
    const withOption = await fleet.run(["status", "--all"], { env });
    expect(withOption.stdout).toMatch(/^✓ All is well/);
    const files = `${stderr}\n${withOption.stderr}`.split("\n");
    const loaded = files.map((file) => readFileSync(file, "utf8"));
    expect(loaded.join()).not.toMatch(/ZodError|YAMLParseError|xstate\.init|pino\.|ExecaError/);
  });

  test("is live on a terminal, in colour unless NO_COLOR, and gives the terminal back", async (context) => {
    const { expect } = context;
    const fleet = aFleet(context).spec({ workers: { w: SLEEPER } });
    await watch(fleet);
    const [live, plain] = [
      await inTerminal(fleet, ["status", "--watch"]),
      await inTerminal(fleet, ["status"], { NO_COLOR: "1" }),
    ];
    await until(async () => (await live.screen()).includes("All is well"));
    expect(await live.screen("-e")).toContain("\x1b[32m");
    await until(async () => (await plain.screen()).includes("exit 0"));
    expect(await plain.screen("-e")).not.toContain("\x1b");

    await fleet.ok("pause");
    await until(async () => /^. The fleet is paused/.test(await live.screen()));
    await live.press("C-c");
    await until(async () => (await live.screen()).includes("exit 0"));
    expect(await live.screen()).not.toContain("WORKER");
    await fleet.ok("down");
    expect(await fleet.ok("status")).toMatch(/^. The fleet is down/);
  });
});

describe.concurrent("plan and validate", () => {
  test.skipIf(!hasSlurm)("say what a pass would do and why, and change nothing", async (context) => {
    const { expect } = context;
    const { fleet, everMade } = await aFleetOnSlurm(context);
    const gpu = { ...SMALL, gpus: 1 };
    fleet.spec({
      allocations: { a: gpu, b: SMALL },
      workers: { kept: SLEEPER, edited: SLEEPER, gone: SLEEPER },
    });
    const files = async () =>
      (await fleet.exec("find", [fleet.home, "-type", "f", "-printf", "%p %s\n"])).stdout;
    const before = await files();
    const first = await fleet.run(["plan"]);
    expect(first.stderr).toBe(`Using ${fleet.file}`);
    expect(first.stdout).toMatch(
      /^\+ allocation a: request 1 GPU, 1 CPU, 1G for 1h, on lane \S+\n +It has no job\./,
    );
    expect(first.stdout).toMatch(/Plan: 5 to add\.\n.*24 GPU-hours a day/);
    expect([await files(), await everMade(), fleet.processes()]).toEqual([before, [], []]);

    await fleet.ok("--wait");
    expect(await fleet.ok("plan")).toContain("Nothing to do: 5 unchanged.");
    const pids = fleet.processes({}, /^sleep 100000/);
    const workers = { kept: { ...SLEEPER, replicas: 2 }, edited: { command: "sleep 1000" } };
    const second = await fleet.spec({ allocations: { a: { ...gpu, gpus: 2 } }, workers }).ok("plan");
    expect(second).toMatch(/^~ allocation a: .*\n +- 1 GPU, .*\n +\+ 2 GPUs, .*\n.*next job/m);
    expect(second).toMatch(/^- allocation b: release job \d\n +It is no longer in the spec/m);
    expect(second).toMatch(/^\+ worker kept-2: start/m);
    expect(second).toMatch(/^~ worker edited: restart\n.*spec has changed/m);
    expect(second).toMatch(/^- worker gone: stop/m);
    expect([fleet.processes({}, /^sleep 100000/), await everMade()]).toEqual([pids, ["1", "2"]]);

    expect(await fleet.ok("validate")).toContain(`${fleet.file} is valid.`);
    writeFileSync(join(fleet.home, "draft.yaml"), "workers: {}\n");
    const draft = await fleet.run(["validate", "-f", "draft.yaml"]);
    expect(draft).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("cannot be applied") });
    const broken = await fleet.spec("workers: [").run(["validate"]);
    expect(broken).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`${fleet.file}:1:`) });
  });
});
