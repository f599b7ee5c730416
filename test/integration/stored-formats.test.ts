// test/fixtures/format-1 and the marks below are what version 0.1 stored. They are never edited: a later format
// adds a folder and a migration.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, type TestContext, test } from "vitest";
import { hasSlurm } from "../support/cluster.ts";
import { aFleetOnSlurm, copiesOf, until } from "../support/real.ts";

const FIXTURE = "test/fixtures/format-1";
const JOB_MARK = "reconcile/1:default:agent:1:9d77df2b0bd5:default;";
const PANE_MARK = "1 w c778e20b1bd6e657 10 eyJyZXZpc2lvbiI6IjM2ODc2NTI3ZmFkZCJ9 #{pane_pid}";
const PANE_LOOP = "printf r:1 >/proc/self/comm; RECONCILE_WORKER=w sleep 100000; exit";

async function aFleetOfFormat1(context: TestContext) {
  const { fleet, ...queue } = await aFleetOnSlurm(context);
  for (const name of readdirSync(join(FIXTURE, "state"), { recursive: true, encoding: "utf8" })) {
    if (!name.includes(".json")) continue;
    const file = join(dirname(fleet.state), name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, readFileSync(join(FIXTURE, "state", name), "utf8").replaceAll("@HOME@", fleet.home));
  }
  fleet.spec(readFileSync(join(FIXTURE, "reconcile.yaml"), "utf8"));
  await fleet.exec("salloc", [
    "--no-shell",
    "--job-name=agent",
    "--mem=1G",
    "--time=60",
    `--comment=${JOB_MARK}`,
  ]);
  await fleet.tmux("new-session", "-d", "-s", "worker-w", "/bin/sh", "-c", PANE_LOOP);
  await fleet.tmux("set-option", "-F", "-t", "worker-w", "@reconcile", PANE_MARK);
  const pid = await until(() => copiesOf(fleet, "w")[0]);
  return { fleet, pid, ...queue };
}

describe.skipIf(!hasSlurm).concurrent("what format 1 stored", () => {
  test.for(["intact", "broken"])("opens whole, with the spec file %s", async (spec, context) => {
    const { fleet, pid, everMade } = await aFleetOfFormat1(context);
    if (spec === "intact") await fleet.ok("--wait");
    else fleet.spec("allocations: [");
    const { allocations, workers } = await fleet.status();
    context.expect([...allocations, ...workers]).toMatchObject([
      { name: "agent", state: "running", jobId: "1", adopted: false },
      { name: "spare", state: "stopped" },
      { name: "w", state: "running", pid },
      { name: "w-2", state: "stopped" },
    ]);
    context.expect([...allocations, ...workers].flatMap(({ waiting }) => waiting ?? [])).toEqual([]);
    context.expect(await everMade()).toEqual(["1"]);
    context.expect(await fleet.ok("events")).toContain("Requesting job agent on lane default.");
  });

  test("is not overwritten where a later version wrote it", async (context) => {
    const { fleet } = await aFleetOfFormat1(context);
    const memory = join(fleet.state, "memory.json");
    writeFileSync(memory, '{"version":999}');
    const { exitCode, stderr } = await fleet.run([]);
    context
      .expect([exitCode, stderr])
      .toEqual([1, context.expect.stringContaining("newer slurm-reconciler")]);
    context.expect(readFileSync(memory, "utf8")).toBe('{"version":999}');
  });
});
