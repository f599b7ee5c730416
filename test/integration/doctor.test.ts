import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, type TestContext, test } from "vitest";
import type { Finding } from "../../src/setup/doctor/finding.ts";
import { loadSpec } from "../../src/spec/load.ts";
import { type Cluster, hasAccounting, startCluster } from "../support/cluster.ts";
import { cursorDouble } from "../support/cursor-double.ts";
import type { TestFleet } from "../support/fleet.ts";
import { aFleet, isRoot, SLEEPER, SMALL } from "../support/real.ts";
import { type Site, serviceDoubles } from "../support/service-doubles.ts";

function aUser(context: TestContext, site?: Site, cluster?: Cluster): TestFleet {
  const fleet = aFleet(context, { cluster });
  serviceDoubles(fleet, site);
  return fleet;
}

/** Each thing that is wrong, as `level: message remedy`, a line each. */
async function troubles(fleet: TestFleet, ...wrapper: string[]): Promise<string> {
  const { stdout, exitCode } = await fleet.exec("env", [
    ...wrapper,
    process.execPath,
    fleet.command,
    "doctor",
    "--json",
  ]);
  const findings = (JSON.parse(stdout) as Finding[]).filter(({ level }) => level !== "ok");
  expect(exitCode).toBe(Number(findings.some(({ level }) => level === "problem")));
  return findings.map(({ level, message, remedy }) => `${level}: ${message} ${remedy}`).join("\n");
}

describe("doctor, on this machine", () => {
  test("names a missing spec, a missing Slurm, an old tmux and a state folder that cannot be written", async (context) => {
    const fleet = aUser(context);
    fleet.shim("tmux", "echo tmux 2.6");
    writeFileSync(join(fleet.home, ".local"), "");
    const found = await troubles(fleet);
    expect(found).toMatch(/problem: There is no spec.*reconcile init/);
    expect(found).toMatch(/warning: Slurm's commands are not on PATH.*module/);
    expect(found).toMatch(/problem: tmux 2.6 is too old.*2.7/);
    expect(found).toMatch(/problem: .*cannot be written.*XDG_STATE_HOME/);
    fleet.spec("allocations: { a: { gpu: 1, time: 1h } }");
    expect(await troubles(fleet)).toMatch(/problem: .*reconcile.yaml:1:\d+: .*"gpus"/);
  });

  test("warns that an old Slurm cannot share a job's GPUs", async (context) => {
    const fleet = aUser(context);
    fleet.spec({ allocations: { a: { ...SMALL, gpus: 1 } } });
    const under = (version: string) => {
      fleet.shim("sinfo", `echo slurm ${version}`);
      return troubles(fleet);
    };
    expect(await under("21.08.8-2")).toMatch(/warning: Slurm 21.08.8 lets one step at a time/);
    expect(await under("22.05.0")).not.toContain("one step at a time");
  });

  test("names what would stall each worker, and shows no secret", async (context) => {
    const fleet = aUser(context, { killsAtLogout: true });
    const cursor = cursorDouble(fleet.home);
    cursor.install();
    writeFileSync(join(fleet.home, "key.env"), "CURSOR_API_KEY=hunter2-hunter2");
    chmodSync(join(fleet.home, "key.env"), 0o644);
    const workers = {
      a: { cursor: true },
      b: { cursor: true },
      keyed: { cursor: true, envFile: "key.env" },
      typo: { command: ["slep"] },
      lost: { ...SLEEPER, dir: "nowhere" },
    };
    const found = await troubles(fleet.spec({ workers }));
    expect(found).toMatch(/problem: a, b: Cursor has no credentials.*cursor-agent login/);
    expect(found).toMatch(/warning: keyed: .*chmod 600/);
    expect(found).toMatch(/problem: typo: slep is not on the worker's PATH/);
    expect(found).toMatch(/problem: lost: .*mkdir -p/);
    expect(found).toMatch(/warning: .*KillUserProcesses.*service install/);
    expect(found).not.toContain("hunter2");
    expect(cursor.calls()).toHaveLength(2);
  });

  // The limit would count all of an ordinary user's processes, and does not bind root.
  test.skipIf(!isRoot)("weighs the process limit against the fleet", async (context) => {
    const fleet = aUser(context).spec({ workers: { w: { ...SLEEPER, replicas: 20 } } });
    expect(await troubles(fleet, "prlimit", "--nproc=64")).toMatch(
      /problem: the fleet needs about 95 .*allows 64.*fewer replicas/,
    );
  });

  test("finds what the old scripts left, and fits a narrow terminal without colour", async (context) => {
    const fleet = aUser(context).spec({ workers: {} });
    mkdirSync(join(fleet.home, ".cursor/skills/slurm"), { recursive: true });
    writeFileSync(join(fleet.home, ".cursor/skills/slurm/SKILL.md"), "Run salloc.");
    await fleet.exec("tmux", ["new-session", "-d", "-s", "cursor-worker-app", "sleep 1000"]);
    expect(await troubles(fleet)).toMatch(
      /problem: .*duplicate jobs.*skill install.*\nwarning: app: .*default tmux server/,
    );

    const line = `stty cols 80; ${process.execPath} ${fleet.command} doctor 2>/dev/null`;
    const { stdout } = await fleet.exec("script", ["-qc", line, "/dev/null"], {
      env: { NO_COLOR: "1", TERM: "xterm" },
    });
    expect(stdout).toContain("1 problem, 1 warning.");
    expect(stdout.split("\r\n").filter((one) => one.length > 80 || one.includes("\x1b"))).toEqual([]);
    await fleet.ok("skill", "install");
    expect(await troubles(fleet)).not.toContain("skill");
  });
});

describe.skipIf(!hasAccounting)("on a cluster with limits", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster({ accounting: true });
    const limits = ["MaxWall=02:00:00", "MaxTRESPerJob=cpu=4,mem=10G", "MaxTRESPerUser=gres/gpu=1"];
    await cluster.slurm("sacctmgr", "-i", "add", "qos", "small", ...limits);
    await cluster.slurm(
      "sacctmgr",
      "-i",
      "modify",
      "user",
      userInfo().username,
      "set",
      "qos=small,normal",
      "defaultqos=small",
    );
    await cluster.slurm("scontrol", "update", "PartitionName=gpu", "AllowAccounts=lab");
  });
  afterAll(() => cluster.stop());

  test("init keeps within them, though sbatch --test-only would pass more", async (context) => {
    const fleet = aUser(context, {}, cluster);
    await fleet.ok("init");
    const [allocation] = loadSpec(fleet.file, fleet.env).allocations;
    expect(allocation).toMatchObject({ gpus: 1, cpus: 4, memoryMb: 10_240, timeMs: 7_200_000 });
    expect(allocation?.lanes[0]).toMatchObject({ partition: "gpu", account: "lab" });
    expect(await troubles(fleet)).toBe("");
    await fleet.ok("exec", "--timeout", "30s", "--", "true");
    await fleet.ok("down");
  });

  test("doctor finds each allocation that cannot run among 500, in a few calls", async (context) => {
    const fleet = aUser(context, {}, cluster);
    const base = { ...SMALL, account: "lab" };
    const many = Array.from({ length: 500 }, (_, index) => [
      `a${index}`,
      { ...base, memory: `${index + 1}M` },
    ]);
    const allocations = {
      ...Object.fromEntries(many),
      long: { ...base, time: "3h" },
      endless: { ...base, time: "3d" },
      exotic: { ...base, gpus: 1, gpuTypes: ["h100"] },
      unpaid: { ...base, account: "nobody" },
      lifted: { ...base, time: "3h", qos: "normal" },
      one: { ...base, gpus: 1 },
      two: { ...base, gpus: 1 },
    };
    const calls = fleet.countCalls("sinfo", "squeue", "sbatch", "scontrol", "sacctmgr");
    const found = await troubles(fleet.spec({ allocations }));
    expect(found).toMatch(/problem: long: it asks for 3h, and QOS small allows 2h. Lower time/);
    expect(found).toMatch(/problem: endless: the partition's time limit is 2d. Lower time/);
    expect(found).toMatch(/problem: exotic: no node .* has 1 h100 GPU/);
    expect(found).toMatch(/problem: unpaid: Slurm refuses it: .*Invalid account/);
    expect(found).toMatch(/problem: The fleet holds 3 GPUs at all times, and QOS small allows you 1 GPU/);
    expect(found).not.toMatch(/lifted|a\d+/);
    expect(calls().length).toBeLessThanOrEqual(20);
  });

  test("with a dead controller, doctor says so and init still writes a spec", async (context) => {
    const fleet = aUser(context, {}, cluster);
    // Slurm's clients try for MessageTimeout.
    fleet.env.SLURM_CONF = join(fleet.root, "slurm.conf");
    writeFileSync(
      fleet.env.SLURM_CONF,
      readFileSync(cluster.env.SLURM_CONF, "utf8").replace("MessageTimeout=5", "MessageTimeout=1"),
    );
    await cluster.stopController();
    expect((await fleet.run(["init"])).stderr).toMatch(/Wrote.*\nThe cluster could not be seen/);
    expect(await troubles(fleet)).toMatch(/^problem: The controller cannot be reached.*scontrol ping/);
  });
});
