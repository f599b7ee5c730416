import type { Job } from "../../src/slurm/types.ts";
import type { AllocationSpec } from "../../src/spec/types.ts";
import { chartsOver, type Situation } from "../chart.ts";
import type { Wish } from "../wish.ts";
import type { AllocationMemory } from "./memory.ts";
import type { Roles } from "./roles.ts";

/** What is wanted of an allocation and what is seen of it. There is none while the queue is unknown. */
export interface AllocationView {
  name: string;
  spec: AllocationSpec | undefined;
  wish: Wish;
  /** A spec of this fleet is known to have declared it. */
  declared: boolean;
  /** Workers are placed in it. */
  tenants: boolean;
  /** The jobs under its names or with its mark, ended ones too. */
  jobs: Job[];
  /** When the listing was asked for. */
  listedAt: number;
  /** Since when every listing has succeeded. */
  answeringSince: number;
  resyncMs: number;
  /** When `exec` last ran in a job. It costs a read, so it is only fetched once the job has ended. */
  lastExec(jobId: string): number;
}

export interface AllocationSituation extends AllocationView, Roles, Situation<AllocationMemory> {}

export const { createMachine, rule } = chartsOver<AllocationSituation>();
