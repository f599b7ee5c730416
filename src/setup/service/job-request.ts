import prettyMs from "pretty-ms";
import { SlurmError } from "../../slurm/error.ts";
import { requestArgs } from "../../slurm/request.ts";
import { parseTimeLimit } from "../../spec/duration.ts";
import { parseMemory } from "../../spec/memory.ts";
import { EXIT, messageOf, UserError } from "../../system/errors.ts";
import { chooseRequest, laneOf } from "../site/choose.ts";
import { lookAtCluster } from "../site/cluster.ts";
import type { Place } from "../site/limits.ts";
import { SUCCESSOR_LEAD_MS } from "./job.ts";

export interface JobOptions extends Place {
  cpus?: string;
  memory?: string;
  time?: string;
}

/** Room for the watcher and a few light workers. The time is cut to what the place allows. */
const DEFAULTS = { cpus: "1", memory: "2G", time: "7d" };

/** A shorter job would spend most of its life queueing the next. */
const SHORTEST_MS = 3 * SUCCESSOR_LEAD_MS;

/** sbatch's options for the watcher's job, which Slurm has said it would take. */
export async function jobRequest(options: JobOptions, env: NodeJS.ProcessEnv): Promise<string[]> {
  const read = (name: keyof typeof DEFAULTS, parse: (text: string) => number) => {
    try {
      return parse(options[name] ?? DEFAULTS[name]);
    } catch (error) {
      throw new UserError(`--${name}: ${messageOf(error)}`, EXIT.usage);
    }
  };
  const wish = {
    gpus: 0,
    cpus: read("cpus", parseCount),
    memoryMb: read("memory", parseMemory),
    timeMs: read("time", parseTimeLimit),
  } as const;
  const cluster = await lookAtCluster(env);
  if (cluster instanceof SlurmError) throw new UserError(cluster.message);
  const choice = await chooseRequest(cluster, wish, env, options);
  if (choice === undefined || choice.doubt !== undefined) {
    const cause =
      choice?.doubt ?? `sinfo lists no partition ${options.partition ?? "at all"} that you may use`;
    throw new UserError(
      `Slurm would not take the watcher's job: ${cause}. Choose with --partition, --account or --qos.`,
    );
  }
  if (choice.size.timeMs < SHORTEST_MS) {
    throw new UserError(
      `The watcher's job would last ${prettyMs(choice.size.timeMs)}, and needs ${prettyMs(SHORTEST_MS)}. Raise --time, or choose another --partition.`,
    );
  }
  return requestArgs(choice.size, laneOf(choice), env);
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`"${text}" is not a count. Write it like 4.`);
  return Number(text);
}
