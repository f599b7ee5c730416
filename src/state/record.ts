import type { AllocationMemory } from "../../machines/allocation/memory.ts";
import type { WorkerMemory } from "../../machines/worker/situation.ts";

/** The format of `memory.json`. A change that an older file would not fit needs a migration and a new number. */
export const RECORD_VERSION = 1;

/** What the loop cannot observe. Losing it destroys nothing. */
export interface FleetRecord {
  version: typeof RECORD_VERSION;
  pause?: { until?: number };
  /** The state folder was lost, and the other login nodes may not have written their records again. */
  awaitsHosts?: boolean;
  allocations: Record<string, ResourceRecord<AllocationMemory>>;
  workers: Record<string, ResourceRecord<WorkerMemory>>;
}

export interface ResourceRecord<Memory> {
  /** By machine. */
  states: Record<string, string>;
  memory: Memory;
  declared: boolean;
  held: boolean;
}

export function blankRecord<Memory>(memory: Memory): ResourceRecord<Memory> {
  return { states: {}, memory, declared: false, held: false };
}
