import { setTimeout as sleep } from "node:timers/promises";
import { ask } from "../state/inbox.ts";
import { liveHolder } from "../state/lease.ts";
import { readStatus, watcherOf } from "../state/published.ts";
import type { FleetStatus } from "../status/types.ts";
import { SECOND } from "../system/clock.ts";
import type { Target } from "./locate.ts";

/** A new holder publishes within moments. One that has not by now cannot write, and is not waited for. */
const FIRST_STATUS_MS = 2 * SECOND;

/** What the lease's holder has published, or else what a look of our own finds. `refresh` has it look first. */
export async function currentStatus(target: Target, { refresh = false } = {}): Promise<FleetStatus> {
  let holder = liveHolder(target.folder);
  if (holder && refresh) await ask(target.folder, holder, { type: "look" });
  for (const deadline = Date.now() + FIRST_STATUS_MS; Date.now() < deadline; await sleep(20)) {
    holder = liveHolder(target.folder);
    if (holder === undefined) break;
    const status = readStatus(target.folder, holder);
    if (status) return status;
  }
  const [{ observe }, { specInForce }] = await Promise.all([
    import("./observe.ts"),
    import("./spec-file.ts"),
  ]);
  const status = await observe(target, specInForce(target.file, target.env), "status", (loop) =>
    loop.status(),
  );
  return { ...status, watcher: holder ? watcherOf(holder) : null };
}
