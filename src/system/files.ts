import { readdirSync, readFileSync } from "node:fs";
import { codeOf } from "./errors.ts";

/** ESRCH is how /proc says it, and ESTALE how NFS does. */
const ABSENT = new Set(["ENOENT", "ENOTDIR", "ESRCH", "ESTALE"]);

export function readIfPresent(file: string): string | undefined {
  return unlessAbsent(() => readFileSync(file, "utf8"));
}

export function listIfPresent(folder: string): string[] {
  return unlessAbsent(() => readdirSync(folder)) ?? [];
}

/** Undefined where the file is not there. Any other failure is thrown: unknown is not gone. */
export function unlessAbsent<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch (error) {
    if (meansAbsent(error)) return undefined;
    throw error;
  }
}

export function meansAbsent(error: unknown): boolean {
  return ABSENT.has(codeOf(error) ?? "");
}
