import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, test } from "vitest";
import { hasSlurm } from "../support/cluster.ts";
import { aFleetOnSlurm, copiesOf, isRoot, NOBODY, SLEEPER, SMALL, until } from "../support/real.ts";

const scratch = mkdtempSync(join(tmpdir(), "package-"));
const repository = join(scratch, "repository");
const url = `git+file://${repository}`;

/** npm as a user types it, not with the settings that `npm test` hands down. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("npm_")));
const run = async (cwd: string, program: string, ...args: string[]) =>
  (await execa(program, args, { cwd, env: { ...env, npm_config_prefer_offline: "true" }, extendEnv: false }))
    .stdout;

let packed: Promise<string> | undefined;
function tarball(): Promise<string> {
  packed ??= run(repository, "npm", "pack", "--silent").then((name) => join(repository, name));
  return packed;
}

async function installGlobally(folder: string, ...what: string[]): Promise<string> {
  await run(folder, "npm", "install", "--global", `--prefix=${folder}`, ...what);
  return join(folder, "bin/reconcile");
}

/** Each installs into an empty folder, and gives the command. */
const WAYS: Record<string, (folder: string) => Promise<string>> = {
  async "the tarball, unpacked"(folder) {
    await run(folder, "tar", "-xzf", await tarball());
    return join(folder, "package/bin/reconcile");
  },
  "the tarball": async (folder) => installGlobally(folder, await tarball()),
  "a git URL": (folder) => installGlobally(folder, url),
};

describe.skipIf(!hasSlurm)("installed outside the checkout", { timeout: 240_000 }, () => {
  beforeAll(async () => {
    const files = await run(".", "git", "ls-files", "--cached", "--others", "--exclude-standard");
    for (const file of files.split("\n").filter(existsSync)) cpSync(file, join(repository, file));
    await run(scratch, "chmod", "a+rx", scratch);
    await run(repository, "git", "init");
    await run(repository, "git", "add", ".");
    await run(
      repository,
      "git",
      "-c",
      "user.name=t",
      "-c",
      "user.email=t@example.com",
      "commit",
      "-m",
      "all",
    );
  });
  afterAll(() => rmSync(scratch, { recursive: true, force: true }));

  test.for(Object.entries(WAYS))("from %s, it does the main job", async ([, install], context) => {
    const folder = join(scratch, String(readdirSync(scratch).length));
    mkdirSync(folder);
    const command = await install(folder);
    const { fleet, jobs } = await aFleetOnSlurm(context, { command, uid: isRoot ? NOBODY : undefined });
    await fleet.spec({ allocations: { agent: SMALL }, workers: { w: SLEEPER } }).ok("--watch", "--detach");
    context.expect(await fleet.ok("exec", "--", "printenv", "SLURM_JOB_ID")).toBe("1");
    await fleet.exec("scancel", ["1"]);
    await until(async () => (await jobs()).join() === "2 agent R");
    context.expect(copiesOf(fleet, "w")).toHaveLength(1);
  });
});
