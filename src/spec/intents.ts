import { HOUR } from "../system/clock.ts";

/** A named size. `memory` is in megabytes, and times in milliseconds. */
export interface Intent {
  gpus?: number;
  cpus?: number;
  memory?: number;
  nodes?: number;
  time?: number;
  minTime?: number;
}

export const BUILT_IN_INTENTS: ReadonlyMap<string, Intent> = new Map([
  ["cpu-small", size(0, 2, 8, 4)],
  ["cpu-mid", size(0, 8, 16, 8)],
  ["cpu-bigmem", size(0, 16, 128, 12)],
  ["debug", size(1, 8, 64, 1)],
  ["eval", size(1, 8, 64, 4)],
  ["lora", size(1, 8, 64, 6)],
  ["lora-7b", size(1, 8, 64, 6)],
  ["ft-7b", size(4, 32, 256, 23.5)],
  ["inf-70b", size(8, 64, 480, 12)],
  ["ft-70b", size(8, 64, 480, 47.5)],
]);

function size(gpus: number, cpus: number, gigabytes: number, hours: number): Intent {
  return { gpus, cpus, memory: gigabytes * 1024, time: hours * HOUR };
}
