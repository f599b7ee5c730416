import { createHash } from "node:crypto";

/** 48 bits. Only one thing's own revisions are ever compared. */
const LENGTH = 12;

/** A short hash that ignores the order of keys, and keys that are undefined. */
export function revisionOf(value: object): string {
  return createHash("sha256").update(JSON.stringify(value, sortKeys)).digest("hex").slice(0, LENGTH);
}

/** Drops the keys that are undefined, so that a spec equals itself after a trip through JSON. */
export function defined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, each]) => each !== undefined)) as T;
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
