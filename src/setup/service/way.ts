import type { Target } from "../../session/locate.ts";
import type { Service } from "./record.ts";

/** One way of having a watcher brought back. */
export interface Way {
  /** Writes the service's script, and has it run after a reboot. Starts nothing. */
  install(service: Service, target: Target): Promise<void>;
  /** Gives the fleet a watcher. Doing so twice is harmless. */
  start(service: Service, target: Target): Promise<void>;
  /** Resolves with a notice where something had to be left. */
  remove(service: Service, target: Target): Promise<string | void>;
  /** What it is, for people. */
  describe(service: Service): string;
}
