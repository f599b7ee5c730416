import type { Effect } from "../../machines/effects.ts";
import type { Host } from "../host/types.ts";
import type { Launcher } from "../launch/types.ts";
import type { Slurm } from "../slurm/types.ts";
import type { FleetRecord } from "../state/record.ts";
import type { FleetStatus } from "../status/types.ts";
import type { Clock } from "../system/clock.ts";

/** Everything outside the loop. The tests and `demo` swap parts of it for simulated ones. */
export interface World {
  clock: Clock;
  slurm: Slurm;
  host: Host;
  launcher: Launcher;
  store: Store;
  journal: Journal;
  /** Asked before each effect that changes something. */
  holdsLease(): boolean;
}

export interface Store {
  /** Undefined where nothing usable is stored. */
  load(): FleetRecord | undefined;
  /** Both throw where they cannot write. `durable` waits for the disk. */
  save(record: FleetRecord, durable: boolean): void;
  publish(status: FleetStatus): void;
  /** When `exec` last ran in a job, or 0. */
  lastExec(jobId: string): number;
  /** Whether `exec` is about to start a step in a job. */
  isStarting(jobId: string): boolean;
}

export interface Journal {
  transition(entry: Transition): void;
  /** Something that is no machine's transition, such as an outage or a rejected edit. */
  note(entry: Note): void;
}

export interface Note {
  kind: "allocation" | "worker" | "fleet";
  name: string;
  reason: string;
  message?: string;
  /** It needs a person. */
  alert: boolean;
}

export interface Transition extends Note {
  machine: string;
  event: string;
  from: string;
  to: string;
  effect?: Effect["type"];
}
