import { runAndNote, runInFleet } from "../../exec/in-fleet.ts";
import { runInJob } from "../../exec/in-job.ts";
import { hasSlurm, isInStep } from "../../exec/surroundings.ts";
import type { Patience, Task } from "../../exec/types.ts";
import { type Context, locate } from "../../session/locate.ts";
import type { StandaloneOptions } from "../../spec/standalone.ts";
import { stateFolder } from "../../state/paths.ts";
import { EXIT, explain, UserError } from "../../system/errors.ts";
import type { Run } from "../define.ts";
import { patienceOf, type WaitOptions } from "../patience.ts";
import { warn } from "../say.ts";

interface ExecOptions extends WaitOptions, StandaloneOptions {
  allocation?: string;
  standalone?: boolean;
  pty?: boolean;
  log?: boolean;
}

export const run: Run<ExecOptions> = async (context, options, words) => {
  const [flag] = Object.entries(sizeOf(options)).find(([, value]) => value !== undefined) ?? [];
  if (flag && !options.standalone) {
    throw new UserError(
      `--${flag.replace("T", "-t")} goes with --standalone. Otherwise the spec sizes the job.`,
    );
  }
  const patience = await patienceOf(options);
  const task = { ...(await taskOf(context, options, words)), startBy: patience.timeout?.at };
  if (!options.log) return dispatch(task, context, options, patience);

  const log = (await import("../../exec/log.ts")).openLog(await logHome(context), task);
  let failure: string | undefined;
  const code = await dispatch({ ...task, copy: log.copy }, context, options, patience).catch(
    (error: unknown) => {
      warn((failure = explain(error)));
      return EXIT.execFailed;
    },
  );
  warn(log.close(code, failure));
  return code;
};

async function dispatch(task: Task, context: Context, options: ExecOptions, patience: Patience) {
  const { env } = context;
  if (isInStep(env) || !hasSlurm(env)) return (await import("../../exec/direct.ts")).runDirectly(task);
  const inherited = async (name: string) =>
    (await import("../../exec/inherited.ts")).inheritedVenue(env, name, patience.needsMs);

  if (options.standalone) {
    const { standaloneSpec } = await import("../../exec/choose.ts");
    const spec = await standaloneSpec(context, options.allocation, sizeOf(options));
    const venue = env.SLURM_JOB_ID && (await inherited(spec.name));
    if (venue) return runInJob(task, venue);
    return (await import("../../exec/standalone.ts")).runStandalone(task, spec, patience);
  }

  const target = await locate(context);
  if (env.SLURM_JOB_ID) {
    const { nameIn } = await import("../../exec/choose.ts");
    const venue = await inherited(await nameIn(target, options.allocation));
    if (venue) return runAndNote(task, target, venue);
  }
  return runInFleet(task, target, options.allocation, patience);
}

async function taskOf({ env, cwd }: Context, options: ExecOptions, words: string[]): Promise<Task> {
  const [program = options.pty ? env.SHELL || "/bin/sh" : "", ...args] = words;
  if (program === "") throw new UserError("Say what to run, as in: reconcile exec -- make test");
  const pty = options.pty === true && (await import("node:tty")).isatty(0);
  if (options.pty && !pty) warn("Standard input is no terminal, so --pty is left out.");
  return { argv: [program, ...args], env, cwd, pty, warn };
}

function sizeOf(options: ExecOptions): StandaloneOptions {
  const { intent, gpus, gpuTypes, cpus, memory, time, partition, account, qos, constraint } = options;
  return { intent, gpus, gpuTypes, cpus, memory, time, partition, account, qos, constraint };
}

/** A command that needs no spec, or that fails on a bad one, has a log all the same. */
async function logHome(context: Context): Promise<string> {
  return locate(context).then(
    ({ folder }) => folder,
    () => stateFolder("default", context.env),
  );
}
