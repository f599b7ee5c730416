import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { hasSlurm } from "../support/cluster.ts";
import { SMALL, until } from "../support/real.ts";
import { shareCluster } from "../support/shared-cluster.ts";

const SHOW_JOB = ["sh", "-c", 'squeue -h -j "$SLURM_JOB_ID" -o "%P %C %m %l %N"; exit 5'];

describe.skipIf(!hasSlurm)("exec --standalone", () => {
  const onSlurm = shareCluster();

  test("takes its size from flags, or else from the spec, and leaves nothing", async (context) => {
    const { fleet, jobs } = onSlurm(context);
    const run = (...flags: string[]) => fleet.run(["exec", "--standalone", ...flags, "--", ...SHOW_JOB]);
    expect(await run("--intent", "cpu-small", "--partition", "spare", "--time", "10m")).toMatchObject({
      stdout: "spare 2 8G 10:00 ncpu2",
      stderr: "",
      exitCode: 5,
    });
    expect(await run("--gpus", "9")).toMatchObject({
      exitCode: 125,
      stderr: expect.stringContaining("9 GPUs"),
    });
    expect(await run("--memory", "8")).toMatchObject({
      exitCode: 125,
      stderr: expect.stringMatching(/^--memory/),
    });

    fleet.spec({ allocations: { agent: { ...SMALL, gpus: 1, gpuTypes: ["absent", "gfx950-mi355x"] } } });
    expect((await run("--time", "5m")).stdout).toBe("gpu 1 1G 5:00 n355x");
    expect(await jobs()).toEqual([]);
    await until(() => fleet.processes().length === 0);
  });

  test.for(["SIGINT", "SIGKILL"] as const)(
    "releases its job on %s, running or queued",
    async (signal, context) => {
      const { fleet, jobs } = onSlurm(context);
      const args = ["exec", "--standalone", "--gpus", "2", "--gpu-types", "gfx942-mi300x"];
      const running = fleet.run([...args, "sh", "-c", "echo up; exec sleep 1000"]);
      await once(running.stdout, "data");
      const queued = fleet.run([...args, "true"]);
      expect(String(await once(queued.stderr, "data"))).toMatch(/is queued. It is waiting for/);

      queued.kill(signal);
      await until(async () => (await jobs()).length === 1);
      expect(await fleet.run([...args, "--timeout", "500ms", "true"])).toMatchObject({ exitCode: 125 });
      running.kill(signal);
      await until(async () => (await jobs()).length === 0);
    },
  );
});
