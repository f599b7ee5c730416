import { describe, expect, test } from "vitest";
import { hasSlurm } from "../support/cluster.ts";
import { SMALL } from "../support/real.ts";
import { shareCluster } from "../support/shared-cluster.ts";

const SHOW_CPUS = ["printenv", "SLURM_CPUS_PER_TASK"];

describe.skipIf(!hasSlurm)("exec, on nodes with hyperthreads", () => {
  const onSlurm = shareCluster({ threadsPerCore: 2 });

  test.for([
    { extraArgs: [], usable: "4" },
    { extraArgs: ["--hint=nomultithread"], usable: "3" },
  ])("a step takes the CPUs that it may, with $extraArgs", async ({ extraArgs, usable }, context) => {
    const { fleet } = onSlurm(context);
    fleet.spec({ allocations: { agent: { ...SMALL, cpus: 3, extraArgs } } });
    expect(await fleet.ok("exec", "--standalone", ...SHOW_CPUS)).toBe(usable);
    expect(await fleet.ok("exec", ...SHOW_CPUS)).toBe(usable);
  });

  test("a token for Slurm's REST API is not taken for a way to sign in", async (context) => {
    const { fleet } = onSlurm(context);
    fleet.env.SLURM_JWT = "expired";
    expect(await fleet.ok("exec", "--standalone", "echo", "ran")).toBe("ran");
  });
});
