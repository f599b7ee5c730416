import { type FSWatcher, watch } from "node:fs";

/** Undefined where the kernel has no watch to spare, as on a crowded login node. That only costs time. */
export function watchPath(path: string, onChange: (name: string) => void): FSWatcher | undefined {
  try {
    return watch(path, (_event, name) => onChange(name ?? "")).on("error", () => {});
  } catch {
    return undefined;
  }
}
