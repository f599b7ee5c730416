import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { loadSpec } from "../../src/spec/load.ts";
import { hasSlurm } from "../support/cluster.ts";
import { aFleet, aFleetOnSlurm, isRoot, NOBODY } from "../support/real.ts";
import { serviceDoubles } from "../support/service-doubles.ts";

describe.concurrent("init", () => {
  test.skipIf(!hasSlurm)(
    "takes an ordinary user with an empty home to a command on a GPU, with no editing",
    async (context) => {
      const { expect } = context;
      const { fleet, jobs } = await aFleetOnSlurm(context, { uid: isRoot ? NOBODY : undefined });
      serviceDoubles(fleet);
      await fleet.ok("init");
      const [, schema = ""] = /\$schema=(.*)/.exec(readFileSync(fleet.file, "utf8")) ?? [];
      expect(readFileSync(join(fleet.home, schema), "utf8").trim()).toBe(await fleet.ok("schema"));
      expect(await fleet.ok("doctor")).toMatch(/dev: within the limits[^]*All is well\.$/);
      await fleet.ok("--watch", "--detach");
      expect(await jobs()).toEqual([]);
      expect(await fleet.ok("exec", "--", "sh", "-c", "echo $SLURM_JOB_NAME $SLURM_GPUS_ON_NODE")).toMatch(
        / 1$/,
      );
      expect(await jobs()).toEqual([expect.stringMatching(/ dev R$/)]);

      // A second spec must not collide with the fleet that is up.
      await fleet.ok("init", "--cpu", "-f", "other/reconcile.yaml");
      expect(loadSpec(join(fleet.home, "other/reconcile.yaml"), fleet.env)).toMatchObject({
        name: "other",
        allocations: [{ gpus: 0, lanes: [{ partition: "cpu" }] }],
      });
      await fleet.ok("down");
    },
  );

  test("works with no Slurm, offers this repo without starting it, and overwrites nothing", async (context) => {
    const { expect } = context;
    const fleet = aFleet(context);
    await fleet.exec("sh", [
      "-c",
      "git init -q && git remote add origin https://me:token@example.invalid/org/my.app.git",
    ]);
    writeFileSync(join(fleet.home, "reconcile.schema.json"), "{}");
    expect((await fleet.run(["init"])).stderr).toContain("not on PATH");
    const text = readFileSync(fleet.file, "utf8");
    expect(loadSpec(fleet.file, fleet.env)).toMatchObject({
      allocations: [{ mode: "on-demand" }],
      workers: [],
    });
    expect((await fleet.run(["init"])).exitCode).toBe(1);
    expect(readFileSync(fleet.file, "utf8")).toBe(text);
    expect(readFileSync(join(fleet.home, "reconcile.schema.json"), "utf8")).toBe("{}");

    fleet.spec(text.replace(/^# workers:[^]*/m, (example) => example.replaceAll(/^# /gm, "")));
    expect(loadSpec(fleet.file, fleet.env).workers[1]).toMatchObject({
      name: "my-app",
      repo: { url: "https://example.invalid/org/my.app.git" },
    });
  });

  test("imports profiles without running them, and keeps only what runs now running", async (context) => {
    const { expect } = context;
    const fleet = aFleet(context);
    const repos = join(fleet.home, ".cursor/skills/slurm-cloud-agent/scripts/repos");
    mkdirSync(repos, { recursive: true });
    const profile = (name: string, text: string) =>
      writeFileSync(join(repos, `${name}.sh`), `touch ~/ran\n${text}\n`);
    profile(
      "app",
      'REPO_URL="https://example.invalid/app.git"\npost_clone_hook() {\n  cd "$1"\n\n  echo "a: $REPO_NAME" # b\n}',
    );
    profile("lib", "REPO_URL=https://example.invalid/lib.git");
    profile("odd", 'REPO_URL="$(touch ~/ran)"');
    profile("twin", "REPO_NAME=lib\nREPO_URL=https://example.invalid/twin.git");
    await fleet.exec("tmux", ["new-session", "-d", "-s", "cursor-worker-lib", "sleep 1000"]);

    expect((await fleet.run(["init"])).stderr).toMatch(
      /odd.sh was left out: only running it.*\nThe profile lib was left out/,
    );
    expect(existsSync(join(fleet.home, "ran"))).toBe(false);
    const { allocations, workers } = loadSpec(fleet.file, fleet.env);
    expect(allocations[0]?.name).toBe("cursor-agent");
    expect(workers.map(({ name, replicas }) => `${name} ${replicas}`)).toEqual(["app 0", "lib 1"]);
    const [program = "", ...args] = workers[0]?.repo?.postClone ?? [];
    expect((await fleet.exec(program, args)).stdout).toBe("a: app");
  });
});
