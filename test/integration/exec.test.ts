import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Cluster, hasSlurm, startCluster } from "../support/cluster.ts";
import { TestFleet } from "../support/fleet.ts";
import { aFleet, SMALL, until, watch } from "../support/real.ts";

const AWKWARD = ["a b", "'", '"', "$HOME", "#", ";", "", ":", "::", ":x", "*", "\\", "é\n", "--", "-f", "%j"];

const PRINT_ARGUMENTS = ["sh", "-c", 'printf "%s\\0" "$@"', "sh"];

/** Says which signals it gets, and ends with 7 soon after the first. */
const CATCHER = [
  "bash",
  "-c",
  'for s in INT TERM HUP; do trap "echo $s; got=1" $s; done; echo up; until [ $got ]; do sleep 0.05; done; sleep 0.3; exit 7',
];

async function started(fleet: TestFleet, command: string[]) {
  const running = fleet.run(["exec", "--", ...command], { detached: true });
  await once(running.stdout, "data");
  if (running.pid === undefined) throw new Error("It did not start.");
  return { pid: running.pid, ended: running.then((result) => result) };
}

describe.skipIf(!hasSlurm)("exec under a watcher", () => {
  let cluster: Cluster;
  let fleet: TestFleet;
  const exec = (...args: string[]) => fleet.run(["exec", ...args]);
  const steps = async () => (await cluster.slurm("squeue", "--steps", "-o%j")).match(/^exec:.*/gm) ?? [];
  const jobId = () => until(() => fleet.allocation()?.ready && fleet.allocation()?.jobId) as Promise<string>;

  beforeAll(async () => {
    cluster = await startCluster();
    fleet = new TestFleet({ cluster }).spec({ allocations: { agent: { ...SMALL, cpus: 4, gpus: 1 } } });
    await watch(fleet);
    await jobId();
  });
  afterAll(async () => {
    await fleet?.close();
    await cluster?.stop();
  });

  test("arguments arrive unchanged, by either parser", async () => {
    for (const flags of [["--"], ["--timeout", "1m"]]) {
      const { stdout } = await exec(...flags, ...PRINT_ARGUMENTS, ...AWKWARD);
      expect(stdout.split("\0").slice(0, -1)).toEqual(AWKWARD);
    }
  });

  test("it has the caller's folder, environment and input, and the job's CPUs and GPU", async () => {
    const cwd = join(fleet.home, "a $folder");
    mkdirSync(cwd);
    const misleading = {
      SLURM_NTASKS: "3",
      SLURM_EXPORT_ENV: "NONE",
      SLURM_LABELIO: "1",
      SRUN_CPUS_PER_TASK: "99",
    };
    const env = { ...misleading, MINE: "a b", "BASH_FUNC_module%%": "() { echo loaded; }" };
    const script =
      'pwd; cat; module; echo "$MINE $SLURM_CPUS_PER_TASK $CUDA_VISIBLE_DEVICES"; printf no >&2; exit 3';
    expect(await fleet.run(["exec", "--", "bash", "-c", script], { cwd, env, input: "in\n" })).toMatchObject({
      stdout: `${cwd}\nin\nloaded\na b 4 0`,
      stderr: "no",
      exitCode: 3,
    });
  });

  test("it asks Slurm nothing but srun, and loads no library", async () => {
    const calls = fleet.countCalls("squeue", "scontrol", "sinfo");
    const spy = join(fleet.root, "spy.cjs");
    writeFileSync(spy, 'process.on("exit", () => console.log(Object.keys(require.cache).join("\\n")));');
    const { stdout } = await fleet.run(["exec", "--", "false"], { env: { NODE_OPTIONS: `-r ${spy}` } });
    expect(stdout.match(/dist\/.*/g)).toEqual(["dist/quick-exec.js"]);
    expect(readFileSync("dist/quick-exec.js", "utf8")).not.toMatch(/zod|xstate|pino|execa|commander/i);
    expect(calls()).toEqual([]);
  });

  test("commands run side by side", async () => {
    const meet = 'touch "met-$0"; until [ "$(ls met-* | wc -l)" = 4 ]; do sleep 0.05; done';
    const results = await Promise.all(["1", "2", "3", "4"].map((n) => exec("--", "sh", "-c", meet, n)));
    expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
  });

  test.each([
    [["--", "sh", "-c", "kill -KILL $$"], 137, /^$/],
    [["--", "no-such-program"], 127, /no-such-program: not found/],
    [[], 125, /Say what to run/],
    [["--nope", "true"], 125, /unknown option/],
    [["-a", "other", "--", "true"], 125, /"other" is not an allocation. Say which: agent/],
    [["--needs", "2h", "true"], 125, /no longer than its time, 1h/],
    [["--timeout", "5", "true"], 125, /--timeout: .* no unit/],
    [["--gpu-types", "x", "true"], 125, /--gpu-types goes with --standalone/],
    [["-f", "absent.yaml", "--", "true"], 125, /absent.yaml/],
  ])("%j exits with %i", async (args, exitCode, message) => {
    expect(await exec(...args)).toMatchObject({ exitCode, stderr: expect.stringMatching(message) });
  });

  test("a command that prints srun's refusal is not run again", async () => {
    const script = "echo x >>runs; echo 'srun: error: Unable to create step for job 1' >&2; exit 200";
    expect((await exec("--", "sh", "-c", script)).exitCode).toBe(200);
    expect(readFileSync(join(fleet.home, "runs"), "utf8")).toBe("x\n");
  });

  test.each(["INT", "TERM", "HUP"])("SIG%s to its group reaches the command once", async (signal) => {
    const { pid, ended } = await started(fleet, CATCHER);
    process.kill(-pid, `SIG${signal}`);
    expect(await ended).toMatchObject({ stdout: `up\n${signal}`, exitCode: 7 });
  });

  test.each([
    ["SIGINT", 130],
    ["SIGKILL", undefined],
  ])("%s leaves no step", async (signal, exitCode) => {
    const { pid, ended } = await started(fleet, ["sh", "-c", "echo up; exec sleep 1000"]);
    process.kill(pid, signal);
    expect((await ended).exitCode).toBe(exitCode);
    await until(async () => (await steps()).length === 0);
  });

  test("it ends when its reader does, and keeps joined streams in order", async () => {
    const script = "for n in 1 3; do echo $n; echo $((n + 1)) >&2; done; while echo 5; do sleep 0.05; done";
    const line = '"$@" 2>&1 | head -n 5; exit "${PIPESTATUS[0]}"';
    const args = ["-c", line, "bash", process.execPath, fleet.command, "exec", "--", "sh", "-c", script];
    expect(await fleet.exec("bash", args)).toMatchObject({ stdout: "1\n2\n3\n4\n5", exitCode: 141 });
  });

  test("--pty gives a terminal", async () => {
    const line = `${process.execPath} ${fleet.command} exec --pty -- sh -c 'test -t 0 -a -t 1 && exit 4'`;
    expect((await fleet.exec("script", ["-qec", line, "/dev/null"])).exitCode).toBe(4);
  });

  test("--log keeps both streams, and reports the command, the result and the path", async () => {
    const { stdout, stderr, exitCode } = await exec(
      "--log",
      "--",
      "sh",
      "-c",
      "echo o$((1)); echo e$((2)) >&2; exit 2",
    );
    expect({ stdout, exitCode }).toEqual({ stdout: "o1", exitCode: 2 });
    const [, file = ""] =
      /^e2\nCommand: sh -c .*\nResult: failed, exit code 2.*\nLog: (.*\d{8}T\d{6}Z.*)$/.exec(stderr) ?? [];
    expect(readFileSync(file, "utf8").split("\n")).toEqual(expect.arrayContaining(["o1", "e2"]));
  });

  test("inside a step it runs directly", async () => {
    const inner = [process.execPath, fleet.command, "exec", "--", "printenv", "SLURM_STEP_ID"];
    const { stdout } = await exec("--", "sh", "-c", 'echo "$SLURM_STEP_ID"; "$@"', "sh", ...inner);
    expect(stdout).toMatch(/^(\d+)\n\1$/);
  });

  test("an inherited job is used under the right name, refused under another, and ignored once gone", async () => {
    const ours = await jobId();
    await cluster.slurm("salloc", "--no-shell", "--job-name=notebook", "--time=5");
    const other = await cluster.slurm("squeue", "-h", "--name=notebook", "-o%i");
    const within = (SLURM_JOB_ID: string, ...flags: string[]) =>
      fleet.run(["exec", ...flags, "--", "printenv", "SLURM_JOB_ID"], { env: { SLURM_JOB_ID } });
    expect((await within(ours)).stdout).toBe(ours);
    expect((await within(ours, "--standalone")).stdout).toBe(ours);
    expect((await within("99999")).stdout).toBe(ours);
    expect(await within(other)).toMatchObject({
      exitCode: 125,
      stderr: expect.stringContaining('"notebook"'),
    });
  });

  test("a job lost under the command is exec's failure, even where the command ends with 0", async () => {
    const { ended } = await started(fleet, ["sh", "-c", 'trap "exit 0" TERM; echo up; sleep 1000 & wait']);
    const lost = await jobId();
    await cluster.slurm("scancel", lost);
    const stderr = expect.stringMatching(new RegExp(`lost under the command.*Job ${lost} was cancelled`));
    expect(await ended).toMatchObject({ exitCode: 125, stdout: "up", stderr });
    expect((await exec("--", "true")).exitCode).toBe(0);
  });

  test("a job that ends just before the step is replaced, and the command runs once", async () => {
    const doomed = await jobId();
    const script = `case "$*" in *--jobid=${doomed}\\ --job-name=exec:*) scancel ${doomed};; esac; exec "$REAL" "$@"`;
    fleet.shim("srun", script);
    const { stdout, stderr } = await exec("--", "printenv", "SLURM_JOB_ID");
    expect(stdout, stderr).toBe(await jobId());
    expect(stdout).not.toBe(doomed);
  });

  test("a stop waits for a command that is just starting, and refuses the next", async () => {
    const hold =
      'case "$*" in *=exec:*) echo held; until [ -e go ]; do sleep 0.05; done;; esac; exec "$REAL" "$@"';
    fleet.shim("srun", hold);
    const old = await jobId();
    const { ended } = await started(fleet, ["printenv", "SLURM_JOB_ID"]);
    const stopping = fleet.run(["stop", "agent"]);
    await until(() => fleet.allocation()?.waiting?.includes("exec (starting)"));
    const stopped = { exitCode: 125, stderr: expect.stringContaining("reconcile start agent") };
    expect(await exec("--", "true")).toMatchObject(stopped);
    writeFileSync(join(fleet.home, "go"), "");
    expect(await ended).toMatchObject({ stdout: `held\n${old}`, exitCode: 0 });
    expect((await stopping).exitCode).toBe(0);
    expect(await exec("--", "true")).toMatchObject(stopped);

    await fleet.ok("pause");
    expect(await exec("--", "true")).toMatchObject({
      exitCode: 125,
      stderr: expect.stringContaining("paused"),
    });
  });
});

describe.concurrent("exec without Slurm", () => {
  test("runs the command directly, needs no spec, and says nothing", async (context) => {
    const fleet = aFleet(context);
    const { stdout, stderr } = await fleet.run(["exec", "--", ...PRINT_ARGUMENTS, ...AWKWARD]);
    context.expect([stdout.split("\0").slice(0, -1), stderr]).toEqual([AWKWARD, ""]);
    context.expect((await fleet.run(["exec", "--standalone", "no-such-program"])).exitCode).toBe(127);

    const { pid, ended } = await started(fleet, CATCHER);
    process.kill(-pid, "SIGINT");
    context.expect(await ended).toMatchObject({ stdout: "up\nINT", exitCode: 7 });
  });
});
