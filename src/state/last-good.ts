import { join } from "node:path";
import type { Fleet, WorkerSpec } from "../spec/types.ts";
import { readJson, writeJson } from "./json.ts";

/** The last valid spec, for a process that starts while the file is broken or missing. */
export interface LastGood {
  fleet: Fleet;
  /** Workers stored without their `env` or repository URL, which may be secret. They cannot be started from it. */
  withheld: string[];
}

const VERSION = 1;
const FILE = "last-good.json";

export function saveLastGood(folder: string, fleet: Fleet): void {
  const withheld = fleet.workers.filter(mayHoldSecrets).map(({ name }) => name);
  const workers = fleet.workers.map((one) =>
    mayHoldSecrets(one) ? { ...one, env: {}, repo: undefined } : one,
  );
  writeJson(join(folder, FILE), { version: VERSION, fleet: { ...fleet, workers }, withheld });
}

export function readLastGood(folder: string): LastGood | undefined {
  const { version, fleet, withheld } = readJson<LastGood & { version: number }>(join(folder, FILE)) ?? {};
  return version === VERSION && fleet && withheld ? { fleet, withheld } : undefined;
}

function mayHoldSecrets({ env, repo }: WorkerSpec): boolean {
  return Object.keys(env).length > 0 || /:\/\/[^/]*@|\?/.test(repo?.url ?? "");
}
