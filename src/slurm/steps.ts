import type { Call } from "./call.ts";
import { noneIfForgotten, queryTable } from "./table.ts";

export interface Step {
  /** `JOB.STEP`, as scancel takes it. */
  id: string;
  /** Missing while the step waits to be created. */
  number?: number;
  name: string;
}

/** Slurm's own parts of a job. They are told by their ids, because anyone may name a step `batch`. */
const PART_OF_THE_JOB = /\.(batch|extern|interactive)$/i;

/** The steps that srun has made in one job, or in all of this user's. */
export async function listSteps(call: Call, jobId?: string): Promise<Step[]> {
  const filters = ["--steps", "--me", "--all", ...(jobId === undefined ? [] : [`--jobs=${jobId}`])];
  const rows = await queryTable(call, filters, ["StepID", "StepName"], "STEPID").catch(noneIfForgotten);
  return rows
    .filter(([id = ""]) => !PART_OF_THE_JOB.test(id))
    .map(([id = "", name = ""]) => {
      const number = /\.(\d+)/.exec(id)?.[1];
      return { id, name, number: number === undefined ? undefined : Number(number) };
    });
}
