import { type ChildProcess, spawn } from "node:child_process";
import { MINUTE, SECOND } from "../system/clock.ts";
import { signalProcess } from "../system/signal.ts";
import { type OwnSteps, ownStepCommand } from "./own-steps.ts";

/** One sleeping step in each running job. It ends with the job, which is how the loop hears of that at once. */
export interface Sleepers {
  keep(jobIds: readonly string[]): void;
  close(): Promise<void>;
}

interface Sleeper {
  failures: number;
  child?: ChildProcess;
  timer?: NodeJS.Timeout;
}

/** In a job that has ended the next step fails too, and so prompts a second look if the first came too early. */
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 10 * MINUTE;

/** Past this many failures in a row, steps cannot run here, and their exits say nothing about the job. */
const TELLING_FAILURES = 6;

/** A step that lasted this long was no failure. */
const STEADY_MS = 30 * SECOND;

/** Spreads the first steps of many jobs, to spare the controller. */
const START_GAP_MS = 20;

/** How long a step gets to end by itself before its srun is told to abort it. */
const END_PATIENCE_MS = 2 * SECOND;

export function createSleepers(env: NodeJS.ProcessEnv, own: OwnSteps, onExit: () => void): Sleepers {
  const sleepers = new Map<string, Sleeper>();

  function start(jobId: string, sleeper: Sleeper): void {
    const [srun, ...args] = ownStepCommand(jobId);
    const began = performance.now();
    // Its input is a pipe from this process, so it ends however this process does. It is not run through execa,
    // which would keep several streams and buffers for each of hundreds of steps.
    const child = spawn(srun, args, { env, cwd: "/", detached: true, stdio: ["pipe", "pipe", "ignore"] });
    sleeper.child = child;
    child.stdout?.on("data", (output) => own.note(jobId, String(output)));
    // `close` follows a failure to start, too.
    child.on("error", () => {});
    child.on("close", () => {
      sleeper.child = undefined;
      if (sleepers.get(jobId) !== sleeper) return;
      if (performance.now() - began >= STEADY_MS) sleeper.failures = 0;
      const pause = Math.min(FIRST_RETRY_MS * 2 ** sleeper.failures++, LONGEST_RETRY_MS);
      sleeper.timer = setTimeout(start, pause * (1 + Math.random() / 4), jobId, sleeper);
      if (sleeper.failures <= TELLING_FAILURES) onExit();
    });
  }

  async function end(jobId: string): Promise<void> {
    const { child, timer } = sleepers.get(jobId) ?? {};
    sleepers.delete(jobId);
    clearTimeout(timer);
    const pid = child?.pid;
    if (!child || pid === undefined) return;
    child.stdin?.destroy();
    // Killing srun outright would leave its step behind.
    const timers = [
      setTimeout(() => child.kill("SIGTERM"), END_PATIENCE_MS),
      setTimeout(signalProcess, 2 * END_PATIENCE_MS, -pid, "SIGKILL"),
    ];
    await new Promise((resolve) => child.once("close", resolve));
    timers.forEach(clearTimeout);
  }

  return {
    keep(jobIds) {
      const wanted = new Set(jobIds);
      for (const jobId of sleepers.keys()) if (!wanted.has(jobId)) void end(jobId);
      for (const [index, jobId] of [...wanted].filter((id) => !sleepers.has(id)).entries()) {
        const sleeper: Sleeper = { failures: 0 };
        sleeper.timer = setTimeout(start, index * START_GAP_MS, jobId, sleeper);
        sleepers.set(jobId, sleeper);
      }
    },
    async close() {
      await Promise.all([...sleepers.keys()].map(end));
    },
  };
}
