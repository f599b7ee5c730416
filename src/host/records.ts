/**
 * What login nodes tell each other, in `<state folder>/hosts/<host>/`. A file has one writer and is replaced
 * whole, which is safe on NFS. A host never believes its own records: it has tmux.
 *
 *   starting.<id>.<pid>      launches whose panes that process is about to open
 *   started.<id>             the same once open, until the pulse has listed them
 *   pulse.<pid>              every launch on the host, written at each beat
 *   stop.<launch>.<grace>    a note from another host: stop this launch
 *   disown.<launch>          the same, and nobody is waiting for it
 *   clock                    written to learn the file server's time
 */
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { formatTag, parseTag, type RunState, type Tag } from "./tag.ts";
import { withinTimeLimit } from "./time-limit.ts";

/** In the order that a launch passes through them, so that a reader in this order cannot miss one. */
export const RECORD_FILES = ["starting.", "started.", "pulse."];

const HEADER = "#\n";
const STATE = /^(?:\S+ ){7}(\d+) (starting|running|exited) (\d+)(?: |$)/;

export interface LaunchRecord {
  tag: Tag;
  state: RunState;
}

/** `birth` is the boot and the moment at which the loop started: with its pid, proof of who it is. */
export function formatRecord({ tag, state }: LaunchRecord, birth: string): string {
  return `${formatTag(tag, tag.loop)} ${birth} ${state.runs} ${state.kind} ${state.value}\n`;
}

/** Undefined for a file that is damaged, or of another version. */
export function parseRecords(text: string): LaunchRecord[] | undefined {
  if (!text.startsWith(HEADER)) return undefined;
  const lines = text.split("\n").filter((line, index) => index > 0 && line !== "");
  const records = lines.flatMap((line): LaunchRecord[] => {
    const tag = parseTag(line);
    const [, runs, kind, value] = STATE.exec(line) ?? [];
    if (tag === undefined || (kind !== "starting" && kind !== "running" && kind !== "exited")) return [];
    return [{ tag, state: { runs: Number(runs), kind, value: Number(value) } }];
  });
  return records.length === lines.length ? records : undefined;
}

/** A full disk must not keep a worker down, so a failure is left for the pulse to make good. */
export async function publishRecords(file: string, lines: string[]): Promise<void> {
  const draft = join(dirname(file), `.${basename(file)}`);
  try {
    await withinTimeLimit(write(draft, HEADER + lines.join("")).then(() => rename(draft, file)));
  } catch {
    await withdrawRecords(draft);
  }
}

export async function withdrawRecords(file: string): Promise<void> {
  await withinTimeLimit(rm(file, { force: true })).catch(() => undefined);
}

/** A note is all in its name, so it needs no room on the disk. */
export async function leaveNote(folder: string, ...words: ["stop", string, number] | ["disown", string]) {
  await withinTimeLimit(write(join(folder, words.join(".")), ""));
}

export function disownedIn(names: string[]): string[] {
  return names.flatMap((name) => /^disown\.(\w+)$/.exec(name)?.[1] ?? []);
}

async function write(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(file, text, { mode: 0o600 });
}
