import { type ChildProcess, execFile } from "node:child_process";
import { withoutSlurmSettings } from "../slurm/environment.ts";
import { SECOND } from "../system/clock.ts";
import { onSignals, type PassedSignal, terminalStanding } from "./child.ts";

/** A second Ctrl-C this soon after the first kills the step, as it does under srun. */
const INSIST_MS = SECOND;

/** Where scancel takes longer than this to pass a signal on, the step is killed. */
const SCANCEL_TIMEOUT_MS = 10 * SECOND;

export interface Forwarding {
  /** The last signal that asked the command to end. */
  asked?: PassedSignal;
  stop(): void;
}

/**
 * Passes this process's signals to a step, once each. srun itself passes on only INT, USR1 and USR2, and answers
 * the others with SIGKILL, which would give the command no time to clean up.
 */
export function forwardSignals(
  srun: () => ChildProcess,
  step: () => string | undefined,
  env: NodeJS.ProcessEnv,
): Forwarding {
  let interruptedAt = 0;
  const killStep = () => void srun().kill("SIGTERM");
  const forget = onSignals((signal) => {
    const id = step();
    if (signal === "SIGUSR1" || signal === "SIGUSR2") {
      if (id !== undefined) srun().kill(signal);
      return;
    }
    forwarding.asked = signal;
    if (id === undefined || (signal === "SIGINT" && Date.now() < interruptedAt + INSIST_MS))
      return killStep();
    if (signal === "SIGINT") interruptedAt = Date.now();
    const options = { env: withoutSlurmSettings(env), timeout: SCANCEL_TIMEOUT_MS };
    execFile("scancel", [`--signal=${signal.slice(3)}`, id], options, (error) => error && killStep());
  });

  // srun is out of the terminal's reach. After Ctrl-Z it must not go on reading what is typed to the shell.
  const suspend = () => {
    srun().kill("SIGSTOP");
    process.kill(process.pid, "SIGSTOP");
    srun().kill("SIGCONT");
  };
  if (terminalStanding() !== undefined) process.on("SIGTSTP", suspend);

  const forwarding: Forwarding = {
    stop() {
      forget();
      process.off("SIGTSTP", suspend);
    },
  };
  return forwarding;
}
