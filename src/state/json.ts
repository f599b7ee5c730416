import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { messageOf, UserError } from "../system/errors.ts";
import { readIfPresent } from "../system/files.ts";

/** Undefined where the file is missing or damaged. Nothing in the state folder is worth failing for. */
export function readJson<T extends object>(file: string): Partial<T> | undefined {
  const text = readIfPresent(file);
  try {
    const value: unknown = JSON.parse(text ?? "");
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

export function writeJson(file: string, value: object, durable = false): void {
  replaceFile(file, JSON.stringify(value), durable);
}

/** A reader on any host sees the old file or the new one, never a part. */
export function replaceFile(file: string, text: string, durable = false): void {
  renameSync(writeDraft(file, text, durable), file);
}

/** Writes a hidden file beside `file`, under a name that no other process on any host uses. */
export function writeDraft(file: string, text: string, durable = false): string {
  const draft = join(dirname(file), `.${basename(file)}.${hostname()}.${process.pid}`);
  makePrivateFolder(dirname(file));
  const descriptor = openSync(draft, "w", 0o600);
  try {
    writeFileSync(descriptor, text);
    if (durable) fsyncSync(descriptor);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(descriptor);
  }
  return draft;
}

export class Unwritable extends UserError {
  constructor(stateFolder: string, cause: unknown) {
    super(`The state folder ${stateFolder} cannot be written: ${messageOf(cause)}`);
  }
}

export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}
