import { chmodSync, mkdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { blocked, createSite, replica, start } from "./site.ts";

test("a plain worker runs in the spec's folder, in a session named after its replica", async () => {
  const site = createSite();
  const launch = await site.launch(replica({ command: ["sh", "-c", "pwd"], env: { PATH: "/nowhere" } }, 2));
  expect(launch).toMatchObject({
    replica: "w-2",
    session: "worker-w-2",
    mark: { revision: "r1" },
    stopGraceMs: 5000,
  });
  expect((await start(launch)).stdout).toBe(site.path("spec"));
});

test("env wins over envFile, and that over the watcher, whose pane, job and repository are left behind", async () => {
  const kept = { A: "watcher", TMUX_TMPDIR: "/t", SLURM_CONF: "/c" };
  const dropped = {
    TERM: "dumb",
    TMUX: "x",
    TMUX_PANE: "%1",
    SLURM_JOB_ID: "7",
    RECONCILE_STEP: "outer",
    GIT_DIR: "/g",
  };
  const site = createSite({ ...kept, ...dropped, B: "watcher", C: "watcher" });
  const envFile = site.write("vars", "B=file\nC=file\nCURSOR_API_KEY=key_1\nRECONCILE_WORKER=no\n");
  const launch = await site.launch(replica({ command: ["cat"], envFile, env: { C: "spec" } }, 3));
  expect(launch.env).toEqual({
    ...kept,
    HOME: site.home,
    PATH: site.env.PATH,
    B: "file",
    C: "spec",
    CURSOR_API_KEY: "key_1",
    RECONCILE_FILE: site.fleet.file,
    RECONCILE_WORKER: "w-3",
    RECONCILE_REPLICA: "3",
  });
  expect(launch.secrets).toEqual(["key_1"]);
});

test.each([
  ["a BOM and CRLF", "\uFEFFA=1\r\nB=x y\r\n"],
  ["export and quotes", "export A='1'\nexport   B=\"x y\""],
  ["comments", "# one\nA=1 # two\n  # B=no\n\n  B=x y\n\t# B=no\n"],
  ["lines of shell", "#!/bin/sh\nset -a\nA=1\nexport A\nB=x y\nset +a\n"],
  ["an empty value", "E=\nA=1\nF= \nB=x y\n"],
])("envFile is read with %s", async (_form, text) => {
  const site = createSite();
  const { env } = await site.launch(replica({ command: ["cat"], envFile: site.write("vars", text) }));
  expect(env).toMatchObject({ A: "1", B: "x y" });
  expect(Object.keys(env).filter((name) => !/^\w+$/.test(name))).toEqual([]);
});

test("a relative program is looked for beside the spec, then in the worker's folder", async () => {
  const site = createSite();
  const worker = replica({ command: ["./run.sh"], dir: site.path("dir") });
  site.write("dir/run.sh", "#!/bin/sh\necho folder");
  expect((await start(await site.launch(worker))).stdout).toBe("folder");
  site.write("spec/run.sh", "#!/bin/sh\necho spec");
  expect((await start(await site.launch(worker))).stdout).toBe("spec");
});

test("each missing thing is named with its remedy, and the worker is ready once all are mended", async () => {
  const site = createSite();
  const worker = replica({ command: ["./run.sh"], dir: site.path("dir"), envFile: site.path("vars") });
  rmSync(site.path("bin/tmux"));
  expect(await site.prepare(worker)).toEqual(blocked("ToolMissing", "tmux"));
  site.write("bin/tmux", "");
  expect(await site.prepare(worker)).toEqual(blocked("EnvFileUnreadable", site.path("vars")));
  site.write("vars", "");
  expect(await site.prepare(worker)).toEqual(blocked("FolderMissing", `mkdir -p ${site.path("dir")}`));
  mkdirSync(site.path("dir"));
  expect(await site.prepare(worker)).toEqual(blocked("ProgramMissing", "spec/run.sh", "dir/run.sh"));
  const program = site.write("spec/run.sh", "", 0o644);
  expect(await site.prepare(worker)).toEqual(blocked("ProgramNotExecutable", `chmod +x ${program}`));
  chmodSync(program, 0o755);
  expect(await site.prepare(worker)).toMatchObject({ ready: true });
  expect(await site.prepare(replica({ command: ["run.sh"] }))).toEqual(blocked("ProgramMissing", "./run.sh"));
});

test("git and srun are asked for only by the workers that need them", async () => {
  const site = createSite();
  for (const tool of ["git", "srun"]) rmSync(site.path("bin", tool));
  const plain = replica({ command: ["cat"] });
  expect(await site.prepare(plain)).toMatchObject({ ready: true });
  expect(await site.prepare(plain, { jobId: "1", node: "n", cpus: 1 })).toEqual(
    blocked("ToolMissing", "srun"),
  );
  expect(await site.prepare(replica({ command: ["cat"], repo: { url: "x" } }))).toEqual(
    blocked("ToolMissing", "git"),
  );
});
