import { HOUR } from "../system/clock.ts";
import { buildAllocation } from "./allocation.ts";
import { BUILT_IN_INTENTS } from "./intents.ts";
import { nameProblem } from "./names.ts";
import { type Report, wording } from "./problems.ts";
import { refuse } from "./refuse.ts";
import { allocationSchema } from "./schema/allocation.ts";
import { check } from "./schema/shapes.ts";
import type { AllocationSpec } from "./types.ts";

const DEFAULT_TIME = HOUR;

/** As typed on the command line. */
export interface StandaloneOptions {
  intent?: string;
  gpus?: string;
  /** Each may hold several, with commas between. */
  gpuTypes?: string | string[];
  cpus?: string;
  memory?: string;
  time?: string;
  partition?: string;
  account?: string;
  qos?: string;
  constraint?: string;
}

/** One short job that is never renewed. Throws a `UserError` that names each faulty flag. */
export function standaloneAllocation(name: string, options: StandaloneOptions): AllocationSpec {
  const problems = [nameProblem(name) ?? []].flat();
  const report: Report = ([field = ""], message) => {
    const flag = String(field).replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    problems.push(`--${flag}: ${wording(message)}`);
  };
  const { intent, gpus, cpus, memory, time, partition, account, qos, constraint } = options;
  const gpuTypes = [options.gpuTypes ?? []].flat().flatMap((list) => list.trim().split(/\s*,\s*/));
  const fields = { intent, gpus, gpuTypes, cpus, memory, time, partition, account, qos, constraint };
  const written = check(allocationSchema, { ...fields, mode: "on-demand", renewBefore: "never" }, report);
  if (written && intent === undefined) written.time ??= DEFAULT_TIME;
  const allocation = written && buildAllocation(name, written, BUILT_IN_INTENTS, report);
  return allocation && problems.length === 0 ? allocation : refuse(problems.join("\n"));
}
