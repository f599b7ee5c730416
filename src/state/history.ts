import { appendFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";

/** One line of `events --json`, and what `notify` reads. */
export interface FleetEvent {
  time: string;
  fleet: string;
  kind: "allocation" | "worker" | "fleet";
  name: string;
  /** Set for a transition. */
  machine?: string;
  from?: string;
  to?: string;
  reason: string;
  message?: string;
  /** It needs a person. */
  alert: boolean;
}

/** A file that passes this size replaces the one older file that is kept. */
const ROTATE_BYTES = 2 * 1024 * 1024;

/** The older first. Either may be missing. */
export function eventFiles(folder: string): [string, string] {
  return withOlder(join(folder, "events.jsonl"));
}

/** What a detached watcher logs. */
export function watcherLogFiles(folder: string): [string, string] {
  return withOlder(join(folder, "watcher.log"));
}

/** A history that cannot be written is dropped: the fleet matters more than its record. */
export function appendBounded([older, current]: [string, string], text: string): void {
  try {
    if ((statSync(current, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_BYTES) renameSync(current, older);
    appendFileSync(current, text, { mode: 0o600 });
  } catch {}
}

function withOlder(file: string): [string, string] {
  return [`${file}.1`, file];
}
