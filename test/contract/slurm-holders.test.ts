import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readRecord } from "../../src/slurm/salloc-record.ts";
import { stateFolder } from "../../src/state/paths.ts";
import { listIfPresent } from "../../src/system/files.ts";
import { which } from "../../src/system/which.ts";
import { runFolderPath } from "../../src/tmux/paths.ts";
import { type Cluster, hasSlurm, startCluster } from "../support/cluster.ts";
import {
  eventually,
  FLEET,
  jobOf,
  loginNode,
  request,
  running,
  submitted,
  WHOLE_NODE,
} from "./slurm-support.ts";

describe.skipIf(!hasSlurm)("holding a real request", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster();
  });
  afterAll(() => cluster.stop());

  function setUp() {
    const login = loginNode(cluster);
    const folder = join(runFolderPath(FLEET, login.env), "slurm");
    return {
      login,
      slurm: login.connect(),
      records: () => listIfPresent(folder).flatMap((name) => readRecord(join(folder, name)) ?? []),
      sessions: async () => (await login.tmux("list-sessions", "-F", "#S")).stdout.split("\n"),
    };
  }

  test("salloc waits in its session, which ends with the grant", async () => {
    const { slurm, sessions } = setUp();
    const first = await running(slurm, { ...WHOLE_NODE, jobName: "first" });
    await submitted(slurm, WHOLE_NODE);
    expect(await sessions()).toContain("build-alloc");
    await slurm.cancel(first);
    await expect.poll(sessions).not.toContain("build-alloc");
  });

  test("a request keeps its place when tmux is killed, and a later watcher follows it", async () => {
    const { login, slurm } = setUp();
    const first = await running(slurm, { ...WHOLE_NODE, jobName: "first" });
    const id = await submitted(slurm, WHOLE_NODE);
    await login.tmux("kill-server");
    const later = login.connect();
    expect(await jobOf(later, id)).toMatchObject({ phase: "pending", holder: "waiting" });
    await later.cancel(first);
    await eventually(later, id, { phase: "running", holder: "granted" });
  });

  test("a second request of one name waits beside the first", async () => {
    const { slurm } = setUp();
    await running(slurm, { ...WHOLE_NODE, jobName: "first" });
    const mark = { ...request().mark, generation: 2 };
    const ids = [await submitted(slurm, WHOLE_NODE), await submitted(slurm, { ...WHOLE_NODE, mark })];
    for (const id of ids)
      expect(await jobOf(slurm, id)).toMatchObject({ phase: "pending", holder: "waiting" });
  });

  test("a killed salloc is a wake-up, and its job's holder is dead", async () => {
    const { login, slurm, records } = setUp();
    await running(slurm, { ...WHOLE_NODE, jobName: "first" });
    const id = await submitted(slurm, WHOLE_NODE);
    const woken = new Promise<void>((resolve) => slurm.watch([], resolve));
    process.kill(records().find((record) => record.jobId === id)!.process!.pid, "SIGKILL");
    await woken;
    expect(await jobOf(slurm, id)).toMatchObject({ phase: "pending", holder: "dead" });
    const elsewhere = login.connect({ env: { TMUX_TMPDIR: join(login.home, "bin") } });
    expect(await jobOf(elsewhere, id)).toMatchObject({ owner: "us", holder: "unknown" });
  });

  test("a grant between the look and the first watch is not missed", async () => {
    const { slurm, records } = setUp();
    const first = await running(slurm, { ...WHOLE_NODE, jobName: "first" });
    const id = await submitted(slurm, WHOLE_NODE);
    await slurm.jobs();
    await slurm.cancel(first);
    await expect.poll(records).toContainEqual(expect.objectContaining({ jobId: id, over: true }));
    await new Promise<void>((resolve) => slurm.watch([], resolve));
  });

  test.each(["salloc", "sbatch"] as const)("%s without an answer is unclear", async (holder) => {
    const { login, records } = setUp();
    cluster.pause();
    const submission = await login.connect({ timeoutMs: 500 }).submit(request({ holder }));
    expect(submission).toEqual({ outcome: "unclear", message: `${holder} gave no answer in time.` });
    await expect.poll(() => records().filter((record) => !record.over)).toEqual([]);
  });

  test("a salloc that never got a job id is ended before the next begins", async () => {
    const { login, slurm, records } = setUp();
    login.wrap("salloc", "sleep 600");
    const silent = login.connect().submit(request());
    await expect.poll(() => records()[0]?.process).toBeDefined();
    await running(login.connect({ env: { PATH: process.env.PATH } }));
    expect(await silent).toMatchObject({ outcome: "unclear" });
    expect((await slurm.jobs()).filter((job) => job.phase !== "ended")).toHaveLength(1);
  });

  test("a job whose salloc lost the answer is known to have a dead holder", async () => {
    const { login, slurm } = setUp();
    await running(slurm, { ...WHOLE_NODE, jobName: "first" });
    const said = join(login.home, "said");
    const lose = `until grep -qs Pending ${said}; do sleep 0.05; done; kill -KILL $!`;
    login.wrap("salloc", `${which("salloc", process.env)} "$@" 2>${said} & ${lose}; exit 1`);
    expect(await slurm.submit(request(WHOLE_NODE))).toMatchObject({ outcome: "unclear" });
    expect((await slurm.jobs()).filter((job) => job.phase === "pending")).toMatchObject([{ holder: "dead" }]);
  });

  test("a record lasts as long as Slurm lists its job", async () => {
    const { login, slurm, records } = setUp();
    await slurm.submit(request({ lane: { partition: "nowhere" } }));
    await running(slurm);
    await expect.poll(records).toMatchObject([{ over: true, output: expect.stringContaining("Granted") }]);
    await expect.poll(() => readFileSync(records()[0]!.file, "utf8")).toContain("exit 0");
    utimesSync(records()[0]!.file, 0, 0);
    await slurm.jobs();
    expect(records()).toHaveLength(1);
    login.wrap("squeue", 'real "$@" --name=no-such-job');
    await slurm.jobs();
    expect(records()).toEqual([]);
  });

  test("without tmux, salloc is refused with the remedy", async () => {
    const { login } = setUp();
    const bin = join(login.home, "bin");
    symlinkSync(which("salloc", process.env)!, join(bin, "salloc"));
    const submission = await login.connect({ env: { PATH: bin } }).submit(request());
    expect(submission).toEqual({ outcome: "refused", message: expect.stringContaining("holder: sbatch") });
  });

  test("a tmux that fails makes no job, and says why", async () => {
    const { login, slurm, records } = setUp();
    login.wrap("tmux", 'echo "out of ptys" >&2; exit 1');
    const submission = await slurm.submit(request());
    expect(submission).toEqual({ outcome: "unreachable", message: expect.stringContaining("out of ptys") });
    expect(records()).toEqual([]);
  });

  test("a batch job says when it starts, writes no output and gets no Cursor key", async () => {
    const { login } = setUp();
    const state = stateFolder(FLEET, login.env);
    mkdirSync(join(state, "inbox"), { recursive: true });
    login.wrap("sbatch", `echo 2027; env >${login.home}/env; real "$@"; echo "Thank you"`);
    const slurm = login.connect({ env: { CURSOR_API_KEY: "secret-key" } });
    const id = await submitted(slurm, { holder: "sbatch" });
    await expect.poll(() => existsSync(join(state, "inbox/look"))).toBe(true);
    expect(await jobOf(slurm, id)).toMatchObject({ phase: "running" });
    expect(await slurm.usage(id)).toMatchObject({ used: false, steps: [] });
    expect(readdirSync(join(state, "jobs"))).toEqual([]);
    expect(readFileSync(join(login.home, "env"), "utf8")).not.toContain("secret-key");
  });
});
