import { setFlagsFromString } from "node:v8";

/** V8 would grow its young generation to 32 MB during a fleet's start, and a watcher would keep that for weeks. */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
}
