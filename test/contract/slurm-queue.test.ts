import { mkdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { slurmCaller } from "../../src/slurm/call.ts";
import { listJobs } from "../../src/slurm/jobs.ts";
import { type Cluster, hasSlurm, startCluster } from "../support/cluster.ts";
import { eventually, FLEET, jobOf, loginNode, running, submitted } from "./slurm-support.ts";

describe.skipIf(!hasSlurm)("reading a real queue", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster();
  });
  afterAll(() => cluster.stop());

  const held = (...args: string[]) => cluster.slurm("sbatch", "--parsable", "--hold", "--wrap=true", ...args);

  test("an empty queue is an answer, from one call", async () => {
    const login = loginNode(cluster);
    const calls = login.count("squeue");
    login.wrap("squeue", `printf . >>${login.home}/squeue.calls; real "$@" --name=no-such-job`);
    expect(await login.connect().jobs()).toEqual([]);
    expect(calls()).toBe(1);
  });

  test.each([
    ["fails", 'echo "slurm_load_jobs error: Socket timed out" >&2; exit 1', "unreachable"],
    [
      "reports an error and exits 0",
      'real "$@" | head -1; echo "squeue: error: Socket timed out" >&2',
      "unreachable",
    ],
    ["reports an error on stdout", 'echo "squeue: error: Socket timed out"; real "$@" | head -1', "garbled"],
    ["prints nothing", "exit 0", "garbled"],
    ["prints junk", "echo '<html>502</html>'", "garbled"],
    ["prints junk for rows", "real \"$@\" | head -1; echo 'Segmentation fault'", "garbled"],
    ["drops the header", 'real "$@" | tail -n +2', "garbled"],
    ["is cut off", 'real "$@" | head -c -20', "garbled"],
  ])("an squeue that %s is no answer", async (_, script, kind) => {
    const login = loginNode(cluster);
    await held();
    login.wrap("squeue", script);
    await expect(login.connect().jobs()).rejects.toMatchObject({ name: "SlurmError", kind });
  });

  test("a controller that hangs is given up on", async () => {
    const slurm = loginNode(cluster).connect({ timeoutMs: 200 });
    cluster.pause();
    await expect(slurm.jobs()).rejects.toThrow("squeue gave no answer in time");
  });

  test("without Slurm on PATH, the error says so", async () => {
    const login = loginNode(cluster);
    await expect(login.connect({ env: { PATH: login.home } }).jobs()).rejects.toMatchObject({
      kind: "missing",
    });
  });

  test("a site's banners and warnings are passed over", async () => {
    const login = loginNode(cluster);
    const id = await held();
    login.wrap("squeue", 'echo Welcome; echo "squeue: warning: busy" >&2; real "$@"; echo "NOTE: poll less"');
    expect(await jobOf(login.connect(), id)).toMatchObject({ wait: { outlook: "held" } });
  });

  test("inherited variables neither hide a job nor shape one", async () => {
    const env = {
      SQUEUE_STATES: "PD",
      SQUEUE_PARTITION: "cpu",
      SQUEUE_FORMAT: "%i",
      SLURM_TIME_FORMAT: "relative",
      SLURM_JOB_ID: "4242",
      SALLOC_GRES: "gpu:2",
      SCANCEL_STATE: "PD",
      SBATCH_PARTITION: "spare",
    };
    const slurm = loginNode(cluster).connect({ env });
    const id = await running(slurm);
    expect(await jobOf(slurm, id)).toMatchObject({ gpus: 0, partition: "spare" });
    await slurm.cancel(id);
    await eventually(slurm, id, { ending: "cancelled" });
  });

  test("names and comments stay text", async () => {
    const slurm = loginNode(cluster).connect();
    const names = ["a|b,c\td", "x\n99|build|RUNNING|", "squeue: error: x", " 漢字 %j ", "n".repeat(500)];
    for (const name of names) {
      const id = await held(`--job-name=${name}`, `--comment=${name}`);
      expect(await jobOf(slurm, id)).toMatchObject({ name, owner: "stranger" });
    }
    const jobName = "it's $(true); #{pid} `x`";
    expect(await jobOf(slurm, await running(slurm, { jobName }))).toMatchObject({ name: jobName });
  });

  test("a job is known by its folder when its comment is gone, through a symlinked home too", async () => {
    const login = loginNode(cluster);
    const [real, link] = [join(login.home, "real"), join(login.home, "link")];
    mkdirSync(real);
    symlinkSync(real, link);
    const slurm = login.connect({ env: { HOME: link } });
    const ids = [await running(slurm), await submitted(slurm, { holder: "sbatch" })];
    expect(statSync(join(real, ".local/state/reconcile", FLEET, "jobs")).mode & 0o777).toBe(0o700);
    rmSync(join(real, ".local"), { recursive: true });
    for (const id of ids) {
      await cluster.slurm("scontrol", "update", `JobId=${id}`, "Comment=billing-7");
      expect(await jobOf(slurm, id)).toMatchObject({ owner: "us", mark: undefined, holder: "granted" });
      expect(await jobOf(login.connect({ fleet: "other" }), id)).toMatchObject({ owner: "otherFleet" });
    }
  });

  test("one job can be asked about alone, beside an array", async () => {
    const { env } = loginNode(cluster);
    await held("--array=1-500");
    const jobId = await held();
    const ask = (id: string) => listJobs(slurmCaller(env), { fleet: FLEET, env, jobId: id });
    expect(await ask(jobId)).toMatchObject([{ id: jobId }]);
    expect(await ask("999999")).toEqual([]);
  });
});
