import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Argv } from "../spec/types.ts";
import { listIfPresent, readIfPresent } from "../system/files.ts";
import { OWN_STEP, srunIn } from "./step.ts";

/** The numbers of the loop's own steps in each job. They are kept in files, so that a restart does not look like use. */
export interface OwnSteps {
  /** Notes the number that an own step has printed, and returns it. */
  note(jobId: string, output: string): number | undefined;
  of(jobId: string): Set<number>;
  /** Forgets every other job. */
  keep(jobIds: ReadonlySet<string>): void;
}

const PREFIX = "steps.";

/** How long srun may wait for a job that cannot take a step, such as a suspended one. */
const STEP_PATIENCE_SECONDS = 10;

/** A step that prints its number, and ends when its input does. */
export function ownStepCommand(jobId: string): Argv {
  return [
    ...srunIn({ jobId, name: OWN_STEP }),
    `--immediate=${STEP_PATIENCE_SECONDS}`,
    "--mpi=none",
    "--chdir=/",
    "/bin/sh",
    "-c",
    'echo "reconcile-step $SLURM_STEP_ID"; read -r line; exit 0',
  ];
}

export function createOwnSteps(folder: () => string): OwnSteps {
  const fileOf = (jobId: string) => join(folder(), `${PREFIX}${jobId}`);
  return {
    note(jobId, output) {
      const number = /reconcile-step (\d+)/.exec(output)?.[1];
      if (number === undefined) return undefined;
      try {
        appendFileSync(fileOf(jobId), `${number}\n`);
      } catch {
        // On a full disk the step counts as use, which only keeps the job for longer.
      }
      return Number(number);
    },
    of: (jobId) => new Set(readIfPresent(fileOf(jobId))?.match(/\d+/g)?.map(Number)),
    keep(jobIds) {
      for (const name of listIfPresent(folder())) {
        const jobId = name.slice(PREFIX.length);
        if (name.startsWith(PREFIX) && !jobIds.has(jobId)) rmSync(fileOf(jobId), { force: true });
      }
    },
  };
}
