import {
  chownSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { execa, type Options, type ResultPromise } from "execa";
import type { FleetEvent } from "../../src/state/history.ts";
import type { AllocationStatus, FleetStatus, WorkerStatus } from "../../src/status/types.ts";
import { listIfPresent, readIfPresent } from "../../src/system/files.ts";
import { signalProcess } from "../../src/system/signal.ts";
import { which } from "../../src/system/which.ts";
import { SERVER_MARKER } from "../../src/tmux/launch-file.ts";
import type { Cluster } from "./cluster.ts";

/** The built command. npm scripts and vitest both run in the package's root. */
export const RECONCILE = resolve("bin/reconcile");

export interface TestFleetOptions {
  /** Left out, there is no Slurm on PATH. */
  cluster?: Cluster;
  env?: Record<string, string>;
  /** Run as this ordinary user; the tests must be root. */
  uid?: number;
  /** The launcher to run, where it is not the checkout's. */
  command?: string;
}

type RunOptions = Pick<Options, "cwd" | "detached"> & {
  env?: Record<string, string | undefined>;
  input?: string;
};

/** A user with an empty home and a tmux folder of their own, who runs the built command. */
export class TestFleet {
  // Short, since a socket's path is limited to 107 bytes.
  readonly root = mkdtempSync("/tmp/rc-");
  readonly home = join(this.root, "home");
  /** First on PATH. */
  readonly bin = join(this.root, "bin");
  readonly file = join(this.home, "reconcile.yaml");
  readonly state = join(this.home, ".local/state/reconcile/default");
  readonly env: Record<string, string>;
  readonly command: string;

  constructor(private readonly options: TestFleetOptions = {}) {
    for (const folder of [this.home, this.bin, join(this.root, "tmux")]) mkdirSync(folder);
    const { uid, cluster } = options;
    if (uid !== undefined)
      for (const name of ["", "home", "bin", "tmux"]) chownSync(join(this.root, name), uid, uid);
    this.command = options.command ?? (uid === undefined ? RECONCILE : copyOfBuild(this.root));
    this.env = {
      HOME: this.home,
      TMUX_TMPDIR: join(this.root, "tmux"),
      PATH: `${this.bin}:${cluster ? process.env.PATH : pathWithoutSlurm(this.root)}`,
      LANG: "C.UTF-8",
      SHELL: "/bin/sh",
      ...(cluster?.env.SLURM_CONF && { SLURM_CONF: cluster.env.SLURM_CONF }),
      ...options.env,
    };
  }

  /** Saves the spec. An object is written as JSON, which is YAML. */
  spec(spec: string | object): this {
    writeFileSync(this.file, typeof spec === "string" ? spec : JSON.stringify(spec, null, 1));
    return this;
  }

  /** Runs any program as this user. It never rejects: look at `exitCode`. */
  exec(program: string, args: string[], options: RunOptions = {}) {
    const { uid } = this.options;
    const env = { ...this.env, ...options.env };
    const settings = { cwd: this.home, uid, gid: uid, ...options, env, extendEnv: false, reject: false };
    return execa(program, args, {
      ...settings,
      stdin: options.input === undefined ? "ignore" : "pipe",
    }) as ResultPromise<{
      reject: false;
    }>;
  }

  /** Runs `reconcile`. Await it, or keep it to signal it. */
  run(args: string[], options?: RunOptions) {
    return this.exec(process.execPath, [this.command, ...args], options);
  }

  /** Runs `reconcile`, which must succeed, and returns its stdout. */
  async ok(...args: string[]): Promise<string> {
    const { exitCode, stdout, stderr } = await this.run(args);
    if (exitCode !== 0) throw new Error(`reconcile ${args.join(" ")} exited with ${exitCode}:\n${stderr}`);
    return stdout;
  }

  async status(): Promise<FleetStatus> {
    const { stdout, stderr } = await this.run(["status", "--json"]);
    if (stdout === "") throw new Error(stderr);
    return JSON.parse(stdout);
  }

  /** What the lease's holder last published. It starts no process, so it is cheap to poll. */
  published(): FleetStatus | undefined {
    return JSON.parse(readIfPresent(join(this.state, "status.json")) ?? "{}").status;
  }

  publishedAt(): number | undefined {
    return statSync(join(this.state, "status.json"), { throwIfNoEntry: false })?.mtimeMs;
  }

  allocation(name?: string): AllocationStatus | undefined {
    return this.published()?.allocations.find((one) => name === undefined || one.name === name);
  }

  worker(name: string): WorkerStatus | undefined {
    return this.published()?.workers.find((one) => one.name === name);
  }

  events(): FleetEvent[] {
    const lines = (readIfPresent(join(this.state, "events.jsonl")) ?? "").split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  tmux(...args: string[]) {
    return this.exec("tmux", ["-L", "reconcile-default", ...args]);
  }

  /** Puts a shell script first on PATH. `$REAL` in it is the program that it hides. */
  shim(name: string, script: string): string {
    const file = join(this.bin, name);
    writeFileSync(file, `#!/bin/sh\nREAL=${which(name, process.env) ?? ""}\n${script}\n`, { mode: 0o755 });
    return file;
  }

  /** Notes each call of these programs. Returns a function that gives the calls so far. */
  countCalls(...programs: string[]): () => string[] {
    const log = join(this.root, "calls");
    for (const name of programs) this.shim(name, `echo ${name} "$@" | head -n 1 >>${log}; exec "$REAL" "$@"`);
    return () => (readIfPresent(log) ?? "").split("\n").slice(0, -1);
  }

  /** The live processes, started through this fleet, that carry these variables and whose command matches. */
  processes(variables: Record<string, string> = {}, command = /./): number[] {
    const wanted = Object.entries({ HOME: this.home, ...variables }).map(
      ([name, value]) => `${name}=${value}`,
    );
    return pidsWhere((environment) => wanted.every((one) => environment.includes(one))).filter((pid) =>
      command.test(readProc(pid, "cmdline").join(" ")),
    );
  }

  /** The fleet's tmux servers under a folder, with the loops and loggers of their panes. These have no HOME. */
  tmuxProcesses(folder = this.root): number[] {
    return pidsWhere((environment) =>
      environment.some((one) => one.startsWith(`${SERVER_MARKER}=${folder}/`)),
    );
  }

  /** Ends every process that was started through it, and deletes its folders. Jobs are the cluster's to cancel. */
  async close(): Promise<void> {
    const all = () => [...this.processes(), ...this.tmuxProcesses()];
    for (let left = all(); left.length > 0; left = all()) {
      for (const pid of left) signalProcess(pid, "SIGKILL");
      await new Promise((done) => setTimeout(done, 20));
    }
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

function pidsWhere(matches: (environment: string[]) => boolean): number[] {
  const pids = listIfPresent("/proc").map(Number);
  return pids.filter((pid) => Number.isInteger(pid) && matches(readProc(pid, "environ")));
}

function readProc(pid: number, file: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0");
  } catch {
    return [];
  }
}

/** Debian puts Slurm's commands beside all others, so the others are linked into a folder of their own. */
function pathWithoutSlurm(root: string): string {
  const folder = join(root, "tools");
  mkdirSync(folder);
  for (const name of readdirSync("/usr/bin")) {
    if (!/^s(alloc|batch|run|queue|cancel|control|info|acct|acctmgr)$/.test(name)) {
      symlinkSync(join("/usr/bin", name), join(folder, name));
    }
  }
  const others = [dirname(process.execPath), dirname(which("tmux", process.env) ?? "")];
  return [folder, ...others.filter((one) => !which("squeue", { PATH: one }))].join(":");
}

/** The checkout may be in a folder that only root can enter. */
function copyOfBuild(root: string): string {
  for (const folder of ["bin", "dist"]) cpSync(folder, join(root, "package", folder), { recursive: true });
  return join(root, "package/bin/reconcile");
}
