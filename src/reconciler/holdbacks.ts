import { doubling } from "../../machines/backoff.ts";
import type { Time } from "../../machines/chart.ts";
import type { Effect } from "../../machines/effects.ts";
import { MINUTE, SECOND } from "../system/clock.ts";

/**
 * Keeps one resource from repeating an effect in a tight loop: one that failed, or one that should have changed
 * the queue and has not. Meanwhile the machine's other rules go on working.
 */
export class Holdbacks {
  #entries: Map<string, { count: number; until: number }> | undefined;

  has(effect: Effect, time: Time): boolean {
    const entry = this.#entries?.get(keyOf(effect));
    return entry !== undefined && !time.reached(entry.until);
  }

  note(effect: Effect, failed: boolean, time: Time): void {
    const key = keyOf(effect);
    if (!failed && effect.type !== "cancel" && effect.type !== "rename") {
      this.#entries?.delete(key);
      return;
    }
    // A start that fails is the worker machine's to count.
    if (effect.type === "start" || effect.type === "rerun") return;
    this.#entries ??= new Map();
    for (const [other, { until }] of this.#entries) {
      if (until < time.now - MINUTE) this.#entries.delete(other);
    }
    const count = (this.#entries.get(key)?.count ?? 0) + 1;
    this.#entries.set(key, { count, until: time.now + doubling(count, time, SECOND) });
  }
}

function keyOf(effect: Effect): string {
  return `${effect.type} ${"jobId" in effect ? effect.jobId : ""} ${"name" in effect ? effect.name : ""}`;
}
