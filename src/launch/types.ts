import type { Launch, PaneMark } from "../host/types.ts";
import type { Fleet, Replica } from "../spec/types.ts";

/** Knows each kind of worker: what it needs before it can start, and how to tell how it is doing. */
export interface Launcher {
  /** Gets the checkout, the program and the credentials ready. Starts no worker, and never throws. */
  prepare(fleet: Fleet, replica: Replica, seat: Seat | undefined, signal: AbortSignal): Promise<Preparation>;
  /** Probes once, where the worker runs. Never throws. */
  probe(fleet: Fleet, replica: Replica, mark: PaneMark, signal: AbortSignal): Promise<Health>;
  /** Lets go of whatever was kept open to probe this replica. */
  forget(replica: string): void;
  close(): Promise<void>;
}

/** A replica's place in an allocation. */
export interface Seat {
  jobId: string;
  node: string;
  cpus: number;
}

export type Preparation =
  /** `note` is something that the user should know, such as why a checkout was left as it is. */
  | { ready: true; launch: Launch; note?: string }
  /** `reason` is one constant word, such as `ProgramMissing`; `message` gives the cause and the remedy. */
  | { ready: false; reason: string; message: string };

export interface Health {
  /**
   * `idle`: well, with no work that a restart would cut off. `failing`: the probe ran, and said no.
   * `unknown`: the probe itself could not be run or read.
   */
  state: "idle" | "busy" | "disconnected" | "failing" | "unknown";
  detail?: string;
}
