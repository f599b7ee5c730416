import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { createSlurm, type SlurmOptions } from "../../src/slurm/adapter.ts";
import type { Job, JobRequest, Slurm } from "../../src/slurm/types.ts";
import type { Lane, Size } from "../../src/spec/types.ts";
import { HOUR } from "../../src/system/clock.ts";
import { which } from "../../src/system/which.ts";
import type { Cluster } from "../support/cluster.ts";

export const FLEET = "lab";

type Changes = Partial<Omit<JobRequest, "size" | "lane">> & { size?: Partial<Size>; lane?: Partial<Lane> };

export function request({ size, lane, ...rest }: Changes = {}): JobRequest {
  const jobName = rest.jobName ?? "build";
  return {
    jobName,
    mark: { allocation: jobName, generation: 1, revision: "r1", lane: "default" },
    holder: "salloc",
    avoid: [],
    ...rest,
    size: { gpus: 0, nodes: 1, timeMs: HOUR, ...size },
    lane: { name: "default", paid: false, extraArgs: [], ...lane },
  };
}

/** Takes every GPU of one type, so that a second such request has to wait. */
export const WHOLE_NODE: Changes = { size: { gpus: 2 }, lane: { gpuType: "gfx942-mi300x" } };

export async function submitted(slurm: Slurm, changes?: Changes): Promise<string> {
  const submission = await slurm.submit(request(changes));
  if (submission.outcome !== "accepted") throw new Error(`${submission.outcome}: ${submission.message}`);
  return submission.jobId;
}

export async function running(slurm: Slurm, changes?: Changes): Promise<string> {
  const id = await submitted(slurm, changes);
  await eventually(slurm, id, { phase: "running", holder: "granted" });
  return id;
}

export async function jobOf(slurm: Slurm, id: string): Promise<Job | undefined> {
  return (await slurm.jobs()).find((job) => job.id === id);
}

export async function eventually(slurm: Slurm, id: string, expected: object): Promise<void> {
  await expect.poll(() => jobOf(slurm, id)).toMatchObject(expected);
}

/** One test's login node: its own home, tmux server and PATH, all gone when the test ends. */
export function loginNode(cluster: Cluster) {
  const home = mkdtempSync(join(tmpdir(), "login-"));
  const bin = join(home, "bin");
  mkdirSync(bin);
  const env = { ...cluster.env, HOME: home, TMUX_TMPDIR: home, PATH: `${bin}:${process.env.PATH}` };
  const connections: Slurm[] = [];
  const tmux = (...args: string[]) =>
    execa("tmux", ["-L", `reconcile-${FLEET}`, ...args], { env, extendEnv: false, reject: false });

  /** Puts a script in front of a command. `real` in it runs the command itself. */
  const wrap = (program: string, script: string) => {
    const text = `#!/bin/sh\nreal() { ${which(program, process.env)} "$@"; }\n${script}\n`;
    writeFileSync(join(bin, program), text, { mode: 0o755 });
  };

  onTestFinished(async () => {
    cluster.resume();
    await Promise.all(connections.map((slurm) => slurm.close()));
    await cluster.cancelAll();
    await tmux("kill-server");
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  return {
    home,
    env,
    tmux,
    wrap,
    connect(options: Partial<SlurmOptions> = {}): Slurm {
      const slurm = createSlurm({ fleet: FLEET, ...options, env: { ...env, ...options.env } });
      connections.push(slurm);
      return slurm;
    },
    /** Returns a function that counts the command's runs from now on. */
    count(program: string): () => number {
      const log = join(home, `${program}.calls`);
      wrap(program, `printf . >>${log}; real "$@"`);
      return () => (existsSync(log) ? readFileSync(log).length : 0);
    },
  };
}

export async function stepNames(cluster: Cluster, jobId: string): Promise<string[]> {
  const names = await cluster.slurm("squeue", "--steps", "--noheader", `--jobs=${jobId}`, "--format=%j");
  return names.split("\n").filter(Boolean);
}

/** Resolves once the script has run. `ended` gives all that it printed, and `end` closes its input. */
export async function startStep(cluster: Cluster, jobId: string, name: string, script = ":") {
  const args = [`--jobid=${jobId}`, `--job-name=${name}`, "--overlap", "--unbuffered"];
  const waits = `${script}; exec 3<&0; cat <&3 & echo ready; while kill -0 $! 2>/dev/null; do wait; done`;
  const step = execa("srun", [...args, "sh", "-c", waits], { env: cluster.env, reject: false });
  let output = "";
  step.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await expect.poll(() => output).toContain("ready");
  return {
    ended: step.then(() => output),
    async end() {
      step.stdin.end();
      await step;
      await expect.poll(() => stepNames(cluster, jobId)).not.toContain(name);
    },
  };
}
