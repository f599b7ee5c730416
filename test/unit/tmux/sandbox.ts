import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { identify } from "../../../src/system/process-identity.ts";
import { signalProcess } from "../../../src/system/signal.ts";

export const FLEET = "test";

/** A private home and tmux folder for one test. Whatever still runs from it is ended with the test. */
export function sandbox() {
  const root = mkdtempSync("/tmp/rc-");
  const env = { PATH: process.env.PATH ?? "", SHELL: "/bin/sh", HOME: root, TMUX_TMPDIR: join(root, "a") };
  mkdirSync(env.TMUX_TMPDIR);
  onTestFinished(() => {
    for (let left = carrying(`${root}/`); left.length > 0; left = carrying(`${root}/`)) {
      for (const pid of left) signalProcess(pid, "SIGKILL");
    }
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });
  return { root, env };
}

export function tmux(env: NodeJS.ProcessEnv, ...args: string[]): string {
  return spawnSync("tmux", ["-L", `reconcile-${FLEET}`, ...args], { env, encoding: "utf8" }).stdout.trim();
}

/** The live processes whose environment, or command line, holds the text. */
export function carrying(text: string, where: "environ" | "cmdline" = "environ"): number[] {
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && read(`/proc/${pid}/${where}`).includes(text) && identify(pid) !== undefined);
}

/** Empty where it cannot be read yet. */
export function read(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}
