import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Store } from "../reconciler/world.ts";
import { UserError } from "../system/errors.ts";
import { execTimes } from "./exec-times.ts";
import { readJson, writeJson } from "./json.ts";
import type { Holder } from "./lease.ts";
import { publishStatus } from "./published.ts";
import { type FleetRecord, RECORD_VERSION, type ResourceRecord } from "./record.ts";
import { isStarting } from "./starting.ts";

const MEMORY = "memory.json";

/** The loop's store in a state folder. Without a holder it is only read. */
export function fileStore(folder: string, holder?: Holder): Store {
  return {
    load: () => loadRecord(join(folder, MEMORY)),
    save: (record, durable) => writeJson(join(folder, MEMORY), record, durable),
    publish: (status) => holder && publishStatus(folder, holder, status),
    lastExec: (jobId) => execTimes(folder, jobId).lastAt,
    isStarting: (jobId) => isStarting(folder, jobId),
  };
}

export function forgetMemory(folder: string): void {
  rmSync(join(folder, MEMORY), { force: true });
}

/** What is damaged counts as lost: the next look reclaims whatever carries the fleet's mark. */
function loadRecord(file: string): FleetRecord | undefined {
  const { version, pause, awaitsHosts, allocations, workers } = readJson<FleetRecord>(file) ?? {};
  if (typeof version === "number" && version > RECORD_VERSION) {
    throw new UserError(`${file} was written by a newer slurm-reconciler. Upgrade this one.`);
  }
  if (version !== RECORD_VERSION) return undefined;
  return { version, pause, awaitsHosts, allocations: intact(allocations), workers: intact(workers) };
}

function intact<Memory>(records: Record<string, ResourceRecord<Memory>> | undefined) {
  const isObject = (value: unknown) => typeof value === "object" && value !== null;
  return Object.fromEntries(
    Object.entries(records ?? {}).filter(([, record]) => isObject(record?.states) && isObject(record.memory)),
  );
}
