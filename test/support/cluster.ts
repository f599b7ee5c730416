import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { withoutSlurmSettings } from "../../src/slurm/environment.ts";
import { which } from "../../src/system/which.ts";
import { NODES, PORTS_NEEDED, writeConfig } from "./cluster-config.ts";
import { reservePorts } from "./cluster-ports.ts";

export interface ClusterOptions {
  /** Adds sacct and QOS limits. The cluster's user is in the account `lab`. */
  accounting?: boolean;
  /** When the tests run as root: the uid, with an entry in /etc/passwd, that runs the daemons and `slurm()`. */
  user?: number;
  /** 2 gives the nodes hyperthreads. */
  threadsPerCore?: number;
  /** More lines for slurm.conf. A key that is already set is replaced. */
  config?: readonly string[];
}

/** A private, real Slurm on loopback, with pretend GPUs. It needs no root; run by root, it serves every user. */
export interface Cluster {
  env: { SLURM_CONF: string };
  folder: string;
  /** Runs a Slurm command as the cluster's user. Gives its stdout, and throws if it fails. */
  slurm(program: string, ...args: string[]): Promise<string>;
  /** Freezes the controller: it accepts connections and answers none. */
  pause(): void;
  resume(): void;
  stopController(): Promise<void>;
  startController(): Promise<void>;
  /** Cancels every user's jobs, and waits until the queue is empty. */
  cancelAll(): Promise<void>;
  stop(): Promise<void>;
}

const PATH = `${process.env.PATH}:/usr/sbin`;
const installed = (...programs: string[]) => programs.every((program) => which(program, { PATH }));

export const hasSlurm = installed("slurmctld", "slurmd", "squeue", "munged");
export const hasAccounting = hasSlurm && installed("slurmdbd", "mariadbd", "mariadb-install-db");

const PATIENCE_MS = 50_000;

export async function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  const { accounting = false, user, threadsPerCore = 1, config = [] } = options;
  const folder = mkdtempSync(join(tmpdir(), "slurm-"));
  const { owner, userName } = await ownerOf(user);
  const ports = await reservePorts(PORTS_NEEDED);
  const env = { SLURM_CONF: join(folder, "slurm.conf") };
  const shared = {
    ...owner,
    cwd: folder,
    env: { ...withoutSlurmSettings(process.env), ...env, PATH, MYSQL_UNIX_PORT: join(folder, "db.sock") },
  };
  const daemons: ChildProcess[] = [];
  let controller: ChildProcess | undefined;

  const slurm = async (program: string, ...args: string[]) =>
    (await execa(program, args, { ...shared, extendEnv: false, stdin: "ignore", timeout: PATIENCE_MS }))
      .stdout;

  /** The kernel ends each daemon with this process, however that ends. */
  const daemon = (...argv: string[]) => {
    const child = spawn("setpriv", ["--pdeathsig=KILL", ...argv], { ...shared, stdio: "ignore" });
    daemons.push(child);
    return child;
  };

  const until = async (what: string, check: () => unknown) => {
    let cause: unknown;
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
      try {
        if (await check()) return;
      } catch (error) {
        cause = error;
      }
    }
    throw new Error(`Gave up waiting for ${what}; see the logs in ${folder}.`, { cause });
  };

  const startAccounting = async () => {
    const database = [
      "--no-defaults",
      `--datadir=${folder}/db`,
      // A server that starts deletes every temporary table in its tmpdir, another server's too.
      `--tmpdir=${folder}`,
      `--user=${userName}`,
      "--innodb-log-file-size=8M",
    ];
    await slurm("mariadb-install-db", ...database, "--skip-test-db");
    daemon("mariadbd", ...database, "--skip-grant-tables", "--skip-networking", `--socket=${folder}/db.sock`);
    await until("the database", () => statSync(`${folder}/db.sock`));
    daemon("slurmdbd", "-D");
    await until("slurmdbd", () => slurm("sacctmgr", "-i", "add", "cluster", "sandbox"));
    await slurm("sacctmgr", "-i", "add", "account", "lab");
    await slurm("sacctmgr", "-i", "add", "user", userName, "account=lab");
  };

  const startController = async () => {
    controller = daemon("slurmctld", "-D");
    await until("the controller", async () => (await slurm("scontrol", "ping")).includes("UP"));
  };

  const cancelAll = () =>
    until("an empty queue", async () => {
      const ids = await slurm("squeue", "--all", "--noheader", "--format=%F");
      if (ids) await slurm("scancel", "--quiet", ...new Set(ids.split("\n")));
      return !ids;
    });

  const stopDaemons = async () => {
    await Promise.all(daemons.map((child) => end(child, "SIGKILL")));
    ports.release();
  };

  try {
    chmodSync(folder, 0o755);
    writeConfig({ folder, port: ports.port, userName, accounting, threadsPerCore, config });
    writeFileSync(`${folder}/munge.key`, randomBytes(128), { mode: 0o600 });
    if (owner) await execa("chown", ["-hR", `${owner.uid}:${owner.gid}`, folder]);
    const files = ["key", "pid", "log", "seed"].map((kind) => `--${kind}-file=${folder}/munge.${kind}`);
    daemon("munged", "--foreground", "--force", `--socket=${folder}/munge.sock`, ...files);
    await until("munged", () => statSync(`${folder}/munge.sock`));
    if (accounting) await startAccounting();
    await startController();
    for (const { name } of NODES) daemon("slurmd", "-D", "-N", name);
    await until("idle nodes", async () => {
      const states = await slurm("sinfo", "--noheader", "--Node", "--format=%t");
      return states.split("\n").every((state) => state === "idle");
    });
  } catch (error) {
    await stopDaemons();
    throw error;
  }

  return {
    env,
    folder,
    slurm,
    pause: () => void controller?.kill("SIGSTOP"),
    resume: () => void controller?.kill("SIGCONT"),
    stopController: () => end(controller, "SIGTERM"),
    startController,
    cancelAll,
    async stop() {
      try {
        // Steps outlive their slurmd, and only a controller can end them.
        if (isRunning(controller)) controller.kill("SIGCONT");
        else await startController();
        await cancelAll();
      } finally {
        await stopDaemons();
      }
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

async function ownerOf(uid: number | undefined) {
  const id = async (...args: string[]) => (await execa("id", args)).stdout;
  if (uid === undefined || process.getuid?.() !== 0) return { userName: await id("-un") };
  return { owner: { uid, gid: Number(await id("-g", `${uid}`)) }, userName: await id("-un", `${uid}`) };
}

function isRunning(child: ChildProcess | undefined): child is ChildProcess {
  return child?.exitCode === null && child.signalCode === null;
}

async function end(child: ChildProcess | undefined, signal: NodeJS.Signals): Promise<void> {
  if (!isRunning(child)) return;
  child.kill(signal);
  child.kill("SIGCONT");
  await once(child, "exit");
}
