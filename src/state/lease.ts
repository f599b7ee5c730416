import { closeSync, fstatSync, linkSync, openSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { SECOND } from "../system/clock.ts";
import { codeOf } from "../system/errors.ts";
import { listIfPresent, readIfPresent, unlessAbsent } from "../system/files.ts";
import { identify, isAlive, type ProcessIdentity } from "../system/process-identity.ts";
import { readJson, writeDraft } from "./json.ts";

export const BEAT_MS = 10 * SECOND;

/** A holder that has not beaten for this long has lost its lease. */
export const EXPIRY_MS = 35 * SECOND;

/** `tender`: the watcher that `exec` leaves for allocations. `pass`: a command that runs the loop for a moment. */
export type Role = "watcher" | "pass" | "tender";

export interface Holder extends ProcessIdentity {
  host: string;
  role: Role;
  epoch: number;
}

/**
 * The right to act for a fleet, among processes on any hosts that share the state folder. It uses only what NFS
 * makes atomic: the lease is the file with the highest number, and whoever links the next number takes it.
 */
export class Lease {
  #beatAt = Date.now();

  private constructor(
    private readonly folder: string,
    readonly holder: Holder,
  ) {}

  /** Undefined where another process holds it. */
  static take(stateFolder: string, role: Role): Lease | undefined {
    const folder = join(stateFolder, "lease");
    const epoch = (epochsIn(folder).at(-1) ?? 0) + 1;
    const other = liveHolderAt(folder, epoch - 1);
    if (other && (other.pid !== process.pid || other.host !== hostname())) return undefined;

    const holder = {
      host: hostname(),
      pid: process.pid,
      started: identify(process.pid)?.started ?? "",
      role,
      epoch,
    };
    const draft = writeDraft(join(folder, "draft"), JSON.stringify(holder));
    try {
      linkSync(draft, join(folder, String(epoch)));
    } catch (error) {
      // Whether it was ours is read back below: NFS can report a link that it made as one that existed.
      if (codeOf(error) !== "EEXIST") throw error;
    } finally {
      rmSync(draft, { force: true });
    }
    const lease = new Lease(folder, holder);
    if (!lease.held()) return undefined;
    for (const old of epochsIn(folder)) if (old < epoch) rmSync(join(folder, String(old)), { force: true });
    return lease;
  }

  /** Renews it where that is due, and then reads whether it is still ours. */
  held(): boolean {
    const file = join(this.folder, String(this.holder.epoch));
    const text = JSON.stringify(this.holder);
    try {
      if (readIfPresent(file) !== text) return false;
      if (this.beatDue) {
        // Writing in place needs no free space, and has the file server stamp the time.
        writeFileSync(file, text, { flag: "r+" });
        this.#beatAt = Date.now();
      }
      return epochsIn(this.folder).at(-1) === this.holder.epoch;
    } catch {
      return false;
    }
  }

  get beatDue(): boolean {
    return Math.abs(Date.now() - this.#beatAt) >= BEAT_MS;
  }

  /** The emptied file stays, so that the numbers go on rising. */
  release(): void {
    if (this.held()) truncateSync(join(this.folder, String(this.holder.epoch)));
  }
}

export function liveHolder(stateFolder: string): Holder | undefined {
  const folder = join(stateFolder, "lease");
  return liveHolderAt(folder, epochsIn(folder).at(-1) ?? 0);
}

function liveHolderAt(folder: string, epoch: number): Holder | undefined {
  const file = join(folder, String(epoch));
  const holder = readJson<Holder>(file);
  if (holder?.epoch !== epoch) return undefined;
  const here = holder.host === hostname();
  if (here && !isAlive(holder as Holder)) return undefined;
  const beatAt = modifiedAt(file) ?? 0;
  const fresh = (here && Date.now() - beatAt < EXPIRY_MS) || fileServerTime(folder) - beatAt < EXPIRY_MS;
  return fresh ? (holder as Holder) : undefined;
}

function epochsIn(folder: string): number[] {
  return listIfPresent(folder)
    .map(Number)
    .filter(Number.isInteger)
    .sort((a, b) => a - b);
}

/** Opening a file, unlike stat, makes NFS drop what it has cached of it. */
function modifiedAt(file: string): number | undefined {
  return unlessAbsent(() => {
    const descriptor = openSync(file, "r");
    try {
      return fstatSync(descriptor).mtimeMs;
    } finally {
      closeSync(descriptor);
    }
  });
}

/** Hosts' clocks differ, so a beat's age is measured against a time from the same clock that stamped it. */
function fileServerTime(folder: string): number {
  const file = join(folder, `.now.${hostname()}`);
  writeFileSync(file, "", { mode: 0o600 });
  return modifiedAt(file) ?? Date.now();
}
