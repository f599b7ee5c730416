import { setTimeout as sleep } from "node:timers/promises";
import { ask, type Request } from "../state/inbox.ts";
import { type Holder, liveHolder } from "../state/lease.ts";
import { readStatus } from "../state/published.ts";
import type { FleetStatus } from "../status/types.ts";
import type { Target } from "./locate.ts";

/** A command's connection to the loop, which runs in another process or in this one. */
export interface Line {
  readonly local: boolean;
  /** False where the loop ended without taking the request. */
  ask(request: Request): Promise<boolean>;
  /** The status now, and on later calls once it may have changed. Undefined once the loop has ended. */
  next(): Promise<FleetStatus | undefined>;
  close(): Promise<void>;
}

const FIRST_POLL_MS = 10;
const LONGEST_POLL_MS = 250;

/** Talks to the lease's holder through files in the state folder. */
export function remoteLine({ folder }: Target, holder: Holder, part?: "allocations"): Line {
  let pauseMs = 0;
  return {
    local: false,
    ask: (request) => ask(folder, holder, request),
    async next() {
      for (;;) {
        if (pauseMs > 0) await sleep(pauseMs);
        pauseMs = Math.min(pauseMs * 1.1 || FIRST_POLL_MS, LONGEST_POLL_MS);
        if (liveHolder(folder)?.epoch !== holder.epoch) return undefined;
        const status = readStatus(folder, holder, part);
        if (status) return status;
      }
    },
    close: async () => {},
  };
}
