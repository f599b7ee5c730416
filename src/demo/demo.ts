import { SimulatedCluster } from "../simulator/cluster.ts";
import { createSlurm } from "../slurm/adapter.ts";
import { outputOf, slurmCaller } from "../slurm/call.ts";
import { SECOND, systemClock } from "../system/clock.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { which } from "../system/which.ts";
import { paragraph } from "../view/text.ts";
import { type Audience, NoJob, play } from "./play.ts";
import { type Connect, Stage } from "./stage.ts";

/** A controller that takes longer than this to list one user's jobs is not one to give a demo on. */
const ANSWER_MS = 5 * SECOND;

/** Plays on the real cluster where a controller answers and grants a job soon, and else on the simulated one. */
export async function demo(env: NodeJS.ProcessEnv, audience: Audience, { simulate = false }): Promise<void> {
  const tell = (text: string) => audience.say(paragraph("", text, audience.screen.width).join("\n"));
  if (which("tmux", env) === undefined)
    throw new UserError(
      "tmux is not on PATH, and the demo's workers run in it. Install it, or load its module.",
    );

  async function playOn(connect: Connect): Promise<void> {
    audience.signal.throwIfAborted();
    const stage = new Stage(env, connect);
    try {
      await play(stage, audience);
    } finally {
      const clean = await stage.strike();
      tell(
        clean
          ? "\nThe demo's job, workers and scratch folder are gone."
          : `\nSlurm gives no answer, so a job may be left: \`scancel --name=${stage.target.fleet}\` ends it.`,
      );
    }
  }

  let cause = simulate ? "that was asked for" : await whyNoController(env);
  if (cause === undefined) {
    tell("This demo uses the real Slurm cluster (1 CPU, for at most 5 minutes) and real tmux workers.");
    try {
      return await playOn(({ fleet, env }) => createSlurm({ fleet, env }));
    } catch (error) {
      if (!(error instanceof NoJob)) throw error;
      tell(`The real cluster has no job for it now. ${error.message}\n`);
      cause = "the real one would keep you waiting";
    }
  }
  tell(`This demo uses a simulated Slurm cluster, because ${cause}. The loop and the tmux workers are real.`);
  await playOn(({ fleet }) => new SimulatedCluster(systemClock).connect(fleet));
}

async function whyNoController(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  if (which("squeue", env) === undefined) return "squeue is not on PATH";
  try {
    outputOf(
      "squeue",
      await slurmCaller(env, ANSWER_MS)("squeue", ["--me", "--noheader", "--name=reconcile-demo"]),
    );
    return undefined;
  } catch (error) {
    return `no controller answers (${messageOf(error).replace(/\.$/, "")})`;
  }
}
