import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../system/clock.ts";
import { UserError } from "../system/errors.ts";
import { signalProcess } from "../system/signal.ts";
import { coalesce } from "./coalesce.ts";
import { ProcessTable } from "./process-table.ts";

/** How often to look while processes are ending. */
const POLL_MS = 15;
/** Only a process that is stuck in the kernel, as on a dead file server, outlasts KILL for this long. */
const KILL_TIMEOUT_MS = 10 * SECOND;

/** The process table, with the means to end what it finds. Concurrent callers share their scans. */
export class Processes extends ProcessTable {
  readonly #scanNow = coalesce(() => this.scan());
  readonly #scanSoon = coalesce(() => sleep(POLL_MS).then(this.#scanNow));

  /**
   * TERM, the grace, then KILL, for all of `owner`'s processes but `spared`. Resolves once they are gone, or
   * once it is no longer `wanted`: by then they may be a new run's.
   */
  async end(owner: string, graceMs: number, spared?: number, wanted = () => true): Promise<void> {
    if (this.glance(owner, spared)) return;
    const graceEnds = performance.now() + graceMs;
    let left = await this.#left(owner, spared, this.#scanNow);
    if (left.length === 0 || !wanted()) return;
    // Only once: what a worker starts in order to tidy up is left in peace. A stopped process needs CONT.
    for (const pid of left) if (signalProcess(pid, "SIGTERM")) signalProcess(pid, "SIGCONT");
    while (left.length > 0) {
      left = await this.#left(owner, spared, this.#scanSoon);
      if (!wanted()) return;
      const overdueMs = performance.now() - graceEnds;
      if (overdueMs >= 0) for (const pid of left) signalProcess(pid, "SIGKILL");
      if (overdueMs > KILL_TIMEOUT_MS && left.length > 0) {
        throw new UserError(`${owner} has processes that KILL does not end: ${left.join(", ")}.`);
      }
    }
  }

  async #left(owner: string, spared: number | undefined, scan: () => Promise<void>): Promise<number[]> {
    await scan();
    const living = () => this.members(owner).flatMap(({ pid }) => (pid === spared ? [] : [pid]));
    const left = living();
    if (left.length > 0 || !this.hasOthersThan(owner, spared)) return left;
    // One has died since the scan, and may have had a child first.
    await this.#scanNow();
    return living();
  }
}
