import { join } from "node:path";
import type { FleetStatus } from "../status/types.ts";
import { readJson, writeJson } from "./json.ts";
import type { Holder } from "./lease.ts";

interface Published {
  /** Whose view it is. One left by an earlier holder is not trusted. */
  epoch: number;
  status: FleetStatus;
}

/** The allocations have a file of their own, so that `exec` is as quick beside 2,000 workers as beside none. */
const FILES = { all: "status.json", allocations: "allocations.json" };

export function publishStatus(stateFolder: string, { epoch }: Holder, status: FleetStatus): void {
  writeJson(join(stateFolder, FILES.allocations), {
    epoch,
    status: { ...status, workers: [] },
  } satisfies Published);
  writeJson(join(stateFolder, FILES.all), { epoch, status } satisfies Published);
}

/** What this holder last published, if it has yet. With `allocations`, the list of workers is left empty. */
export function readStatus(
  stateFolder: string,
  holder: Holder,
  part: keyof typeof FILES = "all",
): FleetStatus | undefined {
  const { epoch, status } = readJson<Published>(join(stateFolder, FILES[part])) ?? {};
  return epoch === holder.epoch && status ? { ...status, watcher: watcherOf(holder) } : undefined;
}

export function watcherOf({ host, pid, role }: Holder): FleetStatus["watcher"] {
  return role === "pass" ? null : { host, pid, tends: role === "watcher" ? "fleet" : "allocations" };
}
