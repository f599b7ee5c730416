import { spawn } from "node:child_process";
import { fstatSync } from "node:fs";
import { basename } from "node:path";
import { withoutSlurmSettings } from "../slurm/environment.ts";
import { srunIn } from "../slurm/step.ts";
import { SECOND } from "../system/clock.ts";
import { withoutComments } from "../system/script.ts";
import { endWithThisProcess, exitOf, type PassedSignal, relay, terminalStanding } from "./child.ts";
import onNode from "./on-node.bash?raw";
import { forwardSignals } from "./step-signals.ts";
import { Transcript } from "./transcript.ts";
import type { Task, Venue } from "./types.ts";

const SCRIPT = withoutComments(onNode);

/** Bash then reads no start-up file, and takes no option or function from the environment. */
const PLAIN_BASH = ["/bin/bash", "--norc", "-p", "-c"];

/** A step takes longer than this to start in a suspended job, say, or under a controller that is swamped. */
const SLOW_START_MS = 3 * SECOND;

/** All that is known once srun has ended. */
export interface StepReport extends Pick<Transcript, "stepId" | "end" | "aside" | "cancelled"> {
  srunCode: number;
  /** The signal by which the caller asked it to end. */
  asked?: PassedSignal | "SIGPIPE";
}

/** Runs the command as one step of a job. */
export async function runStep(task: Task, venue: Venue): Promise<StepReport> {
  const { pty, copy } = task;
  const transcript = new Transcript();
  const step = () => transcript.stepId && `${venue.jobId}.${transcript.stepId}`;
  const signals = forwardSignals(() => srun, step, task.env);
  const srun = spawn("srun", stepArguments(task, venue, transcript.mark), {
    env: stepEnvironment(task.env),
    // In a session of its own, srun gets each signal from this process alone.
    detached: !pty,
    stdio: [mayReadInput() ? "inherit" : "ignore", copy || (!pty && isPipe(1)) ? "pipe" : "inherit", "pipe"],
  });
  endWithThisProcess(srun);

  let broken: "SIGPIPE" | undefined;
  const onBroken = () => {
    broken = "SIGPIPE";
    srun.kill("SIGTERM");
  };
  const filter = (chunk: Buffer) => {
    const hadBegun = transcript.stepId !== undefined;
    const output = transcript.read(chunk);
    if (!hadBegun && transcript.stepId !== undefined) began();
    return broken ? Buffer.alloc(0) : output;
  };
  const sayWhy = () => task.warn(`Waiting for Slurm to start the command in job ${venue.jobId}.`);
  const slow = pty ? undefined : setTimeout(sayWhy, SLOW_START_MS);
  const began = () => {
    clearTimeout(slow);
    venue.onStarted?.();
  };
  try {
    const [srunCode] = await Promise.all([
      exitOf(srun),
      relay(srun.stdout, "stdout", { copy, onBroken }),
      relay(srun.stderr, "stderr", { copy, onBroken, filter }),
    ]);
    const { stepId, end, aside, cancelled } = transcript;
    return { stepId, end, aside, cancelled, srunCode, asked: signals.asked ?? broken };
  } finally {
    signals.stop();
    began();
  }
}

function stepArguments({ argv, cwd, pty, startBy }: Task, venue: Venue, mark: string): string[] {
  const name = `exec:${basename(argv[0]).replaceAll(/[^\w.+-]/g, "_")}`.slice(0, 40);
  const [, ...options] = srunIn({ jobId: venue.jobId, cpus: venue.cpus, name });
  const how = pty ? "pty" : isSameFile(1, 2) ? "merged" : "apart";
  const command = argv.map((word) => (word.startsWith(":") ? `:${word}` : word));
  const onNode = [...PLAIN_BASH, SCRIPT, "reconcile", mark, how, cwd, ...command];
  if (pty) options.push("--pty");
  if (startBy !== undefined)
    options.push(`--immediate=${Math.max(Math.ceil((startBy - Date.now()) / SECOND), 1)}`);
  return [...options, "--export=ALL", "--quiet", ...onNode];
}

/** Those of Slurm's variables that srun does not read are the command's business. */
function stepEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const names = Object.keys(env).filter((name) => /^(SLURMD?|SRUN)_/.test(name));
  const kept = withoutSlurmSettings(Object.fromEntries(names.map((name) => [name, env[name]])));
  const dropped = names.filter((name) => !(name in kept));
  // Reading the whole environment is slow, and spawn does it once more. It leaves out what is undefined.
  return dropped.length === 0
    ? env
    : { ...env, ...Object.fromEntries(dropped.map((name) => [name, undefined])) };
}

/** Two streams that end in one place are joined on the node, which keeps their lines in order. */
function isSameFile(first: number, second: number): boolean {
  const [a, b] = [fstatSync(first), fstatSync(second)];
  return a.dev === b.dev && a.ino === b.ino;
}

/** srun does not notice that its reader has gone, so `exec -- yes | head` would never end if it wrote there itself. */
function isPipe(descriptor: number): boolean {
  const stats = fstatSync(descriptor);
  return stats.isFIFO() || stats.isSocket();
}

/** srun reads ahead, so as a shell's background job it would take what is typed to the shell. */
function mayReadInput(): boolean {
  return !fstatSync(0).isCharacterDevice() || terminalStanding() !== "background";
}
