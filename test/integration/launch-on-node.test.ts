import { existsSync } from "node:fs";
import { execa } from "execa";
import { join, quote } from "shlex";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Launch } from "../../src/host/types.ts";
import type { Seat } from "../../src/launch/types.ts";
import { createSlurm } from "../../src/slurm/adapter.ts";
import { OWN_STEP, workerStepName } from "../../src/slurm/step.ts";
import type { Argv } from "../../src/spec/types.ts";
import { readIfPresent } from "../../src/system/files.ts";
import { identify } from "../../src/system/process-identity.ts";
import { type Cluster, hasSlurm, startCluster } from "../support/cluster.ts";
import { cursorDouble } from "../support/cursor-double.ts";
import { createSite, probedBy, replica } from "../unit/launch/site.ts";

describe.skipIf(!hasSlurm)("a worker in an allocation", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster();
  });
  afterAll(() => cluster.stop());

  /** A site, and a seat on the second node of a job with a GPU on each of two. */
  async function withJob() {
    const site = createSite({ ...cluster.env, CURSOR_API_KEY: "key_0123456789" });
    const request = ["--no-shell", "--nodelist=n300x,n308x", "--gres=gpu:1", "--cpus-per-task=2", "--time=5"];
    const { stderr } = await execa("salloc", request, { env: cluster.env });
    const seat: Seat = {
      jobId: /Granted job allocation (\d+)/.exec(stderr)?.[1] ?? "",
      node: "n308x",
      cpus: 2,
    };
    onTestFinished(() => cluster.cancelAll());
    const steps = async () =>
      (await cluster.slurm("squeue", "-s", "-h", "-j", seat.jobId, "-o", "%j %i"))
        .split("\n")
        .filter(Boolean);

    let panes = 0;
    /** Runs a launch on a real terminal, and gives what its pane shows. */
    const inPane = async ({ argv, cwd, env }: Launch) => {
      const pane = `pane-${++panes}`;
      const tmux = (...args: string[]) =>
        execa("tmux", ["-S", site.path(`${pane}.sock`), "-f", "/dev/null", ...args], {
          cwd,
          env: { ...env, SHELL: "/bin/sh" },
          extendEnv: false,
        });
      await tmux(
        "new-session",
        "-d",
        "-x",
        "200",
        quote(site.write(pane, `#!/bin/sh\n${join(argv)}\necho "exit $?"; exec cat`)),
      );
      onTestFinished(async () => {
        await tmux("kill-server");
      });
      return async () => (await tmux("capture-pane", "-p")).stdout;
    };
    return { ...site, seat, steps, inPane };
  }

  test("has its node, GPU, terminal, folder, environment and arguments, and its exit code comes back", async () => {
    const site = await withJob();
    const script = `[ -t 0 ] && [ -t 1 ] && printf '[%s]' "$SLURMD_NODENAME" "$SLURM_STEP_GPUS" "$PWD" "$CURSOR_API_KEY" "$@"
      until [ -e go ]; do sleep 0.05; done; exit 42`;
    const launch = await site.launch(
      replica({ command: ["sh", "-c", script, "sh", ":", "", "a 'b' $c;#"] }),
      site.seat,
    );
    expect(launch.mark).toEqual({ revision: "r1", jobId: site.seat.jobId, node: "n308x" });
    expect(launch.argv.join(" ")).not.toContain("key_0123456789");
    const screen = await site.inPane(launch);
    await expect.poll(screen).toContain(`[n308x][0][${site.path("spec")}][key_0123456789][:][][a 'b' $c;#]`);
    expect(await site.steps()).toEqual([`reconcile:test:w ${site.seat.jobId}.0`]);
    site.write("spec/go", "");
    await expect.poll(screen).toContain("exit 42");
  });

  test("exits 127 where the node lacks its program", async () => {
    const site = await withJob();
    const screen = await site.inPane(
      await site.launch(replica({ command: ["only-on-some-nodes"] }), site.seat),
    );
    await expect.poll(screen).toContain("exit 127");
  });

  test("gets TERM and its grace on the node, with its children", async () => {
    const site = await withJob();
    // The child may be signalled first, so its end must not be what ends the parent.
    const script = `(trap 'touch child; exit' TERM; touch up; while :; do sleep 0.05; done) &
      trap 'wait; sleep 0.2; touch saved; exit 0' TERM; echo ready; while :; do sleep 0.05; done`;
    const launch = await site.launch(replica({ command: ["sh", "-c", script] }), site.seat);
    const screen = await site.inPane(launch);
    await expect.poll(async () => existsSync(site.path("spec/up")) && (await screen())).toContain("ready");
    const slurm = createSlurm({ fleet: site.fleet.name, env: { ...process.env, ...cluster.env } });
    await slurm.endSteps(workerStepName(site.fleet.name, "w"), 30_000);
    expect(["child", "saved"].filter((file) => existsSync(site.path("spec", file)))).toHaveLength(2);
    await expect.poll(site.steps).toEqual([]);
  });

  test("first ends a copy of itself that was left on the node, and no other replica", async () => {
    const site = await withJob();
    const worker = {
      command: ["sh", "-c", "trap '' HUP TERM; echo $$ >>$RECONCILE_WORKER; exec sleep 100"] as Argv,
    };
    const pids = (name: string) => readIfPresent(site.path("spec", name))?.split("\n").slice(0, -1) ?? [];
    const alive = (name: string) => pids(name).map((pid) => identify(Number(pid)) !== undefined);
    for (const index of [1, 2]) await site.inPane(await site.launch(replica(worker, index), site.seat));
    await expect.poll(() => ["w", "w-2"].map(alive)).toEqual([[true], [true]]);
    await site.inPane(await site.launch(replica(worker), site.seat));
    await expect.poll(() => pids("w")).toHaveLength(2);
    expect(["w", "w-2"].map(alive)).toEqual([[false, true], [true]]);
  });

  test("is probed on its node by one step, which ends with the last replica that needs it", async () => {
    const site = await withJob();
    const double = cursorDouble(site.home);
    double.install();
    const agent = replica({ cursor: { labels: {}, extraArgs: [] }, ...probedBy({ kind: "cursor" }) });
    const plain = replica({
      name: "plain",
      ...probedBy({
        kind: "command",
        command: ["sh", "-c", "echo $SLURMD_NODENAME $RECONCILE_WORKER >seen"],
      }),
    });
    const launch = await site.launch(agent, site.seat);
    await site.inPane(launch);
    await expect.poll(() => double.runs("slurm-w")).toMatchObject([{ jobId: site.seat.jobId }]);
    double.steer("slurm-w", "busy");
    for (let round = 0; round < 3; round++) {
      const healths = await Promise.all([
        site.probe(agent, launch.mark),
        site.probe(plain, { ...launch.mark, port: undefined }),
      ]);
      expect(healths).toEqual([{ state: "busy" }, { state: "idle" }]);
    }
    expect(readIfPresent(site.path("spec/seen"))).toBe("n308x plain\n");
    site.launcher.forget("plain");
    expect(await site.probe(agent, launch.mark)).toEqual({ state: "busy" });
    expect(await site.steps()).toEqual([
      `reconcile:test:w ${site.seat.jobId}.0`,
      `${OWN_STEP} ${site.seat.jobId}.1`,
    ]);
    site.launcher.forget("w");
    await expect.poll(site.steps).toHaveLength(1);
  });

  test("is unknown while its node cannot be reached, and is probed again when it can", async () => {
    const site = await withJob();
    const worker = replica(probedBy({ kind: "command", command: ["sh", "-c", "true"] }));
    const probe = () => site.probe(worker, { revision: "r1", ...site.seat });
    const unreached = { state: "unknown", detail: expect.stringContaining("n308x cannot be reached") };
    expect(await probe()).toEqual({ state: "idle" });
    await cluster.slurm("scancel", "--signal=KILL", `${site.seat.jobId}.0`);
    await expect.poll(site.steps).toEqual([]);
    await expect
      .poll(async () => [await probe(), await site.steps()])
      .toEqual([{ state: "idle" }, [`${OWN_STEP} ${site.seat.jobId}.1`]]);
    await cluster.cancelAll();
    await expect.poll(probe).toEqual(unreached);
  });
});
