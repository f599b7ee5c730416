import { setMaxListeners } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import type { Launch, PaneMark } from "../../../src/host/types.ts";
import { createLauncher } from "../../../src/launch/launcher.ts";
import type { Seat } from "../../../src/launch/types.ts";
import { replicaName } from "../../../src/spec/replicas.ts";
import type { Fleet, HealthSpec, Replica, WorkerSpec } from "../../../src/spec/types.ts";
import { which } from "../../../src/system/which.ts";

/** All that is on a site's PATH, so that a Cursor CLI on this machine is never found. */
const TOOLS = "tmux git srun curl bash sh env cat sleep mkdir chmod mv ln touch sed uname basename".split(
  " ",
);

export const never = new AbortController().signal;
setMaxListeners(0, never);

export function replica(worker: Partial<WorkerSpec>, index = 1): Replica {
  const spec = { name: "w", revision: "r1", replicas: index, env: {}, stopGraceMs: 5000, ...worker };
  return { name: replicaName(spec.name, index), index, worker: spec };
}

export function probedBy(probe: HealthSpec["probe"]): { health: HealthSpec } {
  return { health: { probe, everyMs: 1000, failures: 3 } };
}

/** A launcher with a private home, PATH and spec folder, all gone when the test ends. */
export function createSite(extra: NodeJS.ProcessEnv = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "launch-")));
  const path = (...parts: string[]) => join(home, ...parts);
  for (const folder of ["bin", "spec"]) mkdirSync(path(folder));
  for (const tool of TOOLS) symlinkSync(which(tool, process.env) ?? "missing", path("bin", tool));
  const env = { HOME: home, PATH: path("bin"), ...extra };
  const fleet: Fleet = {
    name: "test",
    file: path("spec/reconcile.yaml"),
    resyncMs: 1000,
    allocations: [],
    workers: [],
    cursor: { install: false, installUrl: "", workerDirRoot: path("workers") },
  };
  const launcher = createLauncher({ env });
  onTestFinished(async () => {
    await launcher.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  const prepare = (which: Replica, seat?: Seat, signal = never) =>
    launcher.prepare(fleet, which, seat, signal);

  return {
    home,
    env,
    fleet,
    launcher,
    path,
    prepare,
    probe: (which: Replica, mark: PaneMark = { revision: "r1" }) => launcher.probe(fleet, which, mark, never),
    async launch(which: Replica, seat?: Seat): Promise<Launch> {
      const preparation = await prepare(which, seat);
      if (!preparation.ready) throw new Error(`${preparation.reason}: ${preparation.message}`);
      return preparation.launch;
    },
    write(file: string, text: string, mode = 0o755): string {
      mkdirSync(dirname(path(file)), { recursive: true });
      rmSync(path(file), { force: true });
      writeFileSync(path(file), text, { mode });
      return path(file);
    },
  };
}

/** Runs a launch as a pane would, until the test ends. */
export function start({ argv: [program, ...args], cwd, env }: Launch) {
  const child = execa(program, args, { cwd, env, extendEnv: false, reject: false, stdin: "ignore" });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  return child;
}

export function blocked(reason: string, ...words: string[]) {
  return {
    ready: false,
    reason,
    message: { asymmetricMatch: (text: string) => words.every((word) => text.includes(word)) },
  };
}
