import { readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { withoutRepository } from "../checkout/git-environment.ts";
import { withoutSlurmSettings } from "../slurm/environment.ts";
import type { Fleet, Replica } from "../spec/types.ts";
import { codeOf } from "../system/errors.ts";
import { Blocked } from "./blocked.ts";

export type Environment = Record<string, string>;

/** TMUX_TMPDIR stays: without it, a worker that calls `reconcile` would miss the fleet's tmux server. */
const OF_THE_WATCHER = /^(TMUX(?!_TMPDIR$)|RECONCILE_|TERM_PROGRAM|(TERM|COLUMNS|LINES|PWD|OLDPWD)$)/;

/** The watcher's environment, less all that describes the pane, job, repository or worker that it was started in. */
export function inheritedEnvironment(env: NodeJS.ProcessEnv): Environment {
  const entries = Object.entries(withoutRepository(withoutSlurmSettings(env)));
  return defined(entries.filter(([name]) => !OF_THE_WATCHER.test(name)));
}

export function workerEnvironment(inherited: Environment, fleet: Fleet, replica: Replica): Environment {
  const { envFile, env } = replica.worker;
  return {
    ...inherited,
    ...(envFile === undefined ? {} : readEnvFile(envFile)),
    ...env,
    RECONCILE_FILE: fleet.file,
    RECONCILE_WORKER: replica.name,
    RECONCILE_REPLICA: String(replica.index),
  };
}

function readEnvFile(file: string): Environment {
  try {
    const text = readFileSync(file, "utf8").replace(/^\uFEFF/, "");
    // Node's parser joins a line without `=` (`set -a`) to the name on the next, and keeps an indented comment as a name.
    const entries = Object.entries(parseEnv(text.replaceAll("\r\n", "\n")) as NodeJS.ProcessEnv);
    return defined(entries.flatMap(([name, value]) => named(name, value)));
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "does not exist" : `cannot be read (${codeOf(error)})`;
    throw new Blocked(
      "EnvFileUnreadable",
      `envFile ${file} ${cause}. Make it a readable file of NAME=value lines, or remove envFile from the spec.`,
    );
  }
}

function named(written: string, value: string | undefined): [string, string | undefined][] {
  const name = /(?:^|\n)\s*(?:export\s+)?([A-Za-z_]\w*)\s*$/.exec(written)?.[1];
  return name === undefined ? [] : [[name, value]];
}

function defined(entries: [string, string | undefined][]): Environment {
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
}
