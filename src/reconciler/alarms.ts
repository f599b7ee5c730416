import type { Clock } from "../system/clock.ts";

/** Named timers. Setting a name again replaces its timer. */
export class Alarms {
  closed = false;
  readonly #cancels = new Map<string, () => void>();

  constructor(private readonly clock: Clock) {}

  /** A moment of Infinity only cancels. */
  set(name: string, moment: number, callback: () => void): void {
    this.#cancels.get(name)?.();
    this.#cancels.delete(name);
    if (this.closed || moment === Infinity) return;
    const ring = () => {
      // The clock may have been set back, and a very long timer is cut short.
      if (this.clock.now() < moment) return this.set(name, moment, callback);
      this.#cancels.delete(name);
      callback();
    };
    this.#cancels.set(name, this.clock.after(Math.max(moment - this.clock.now(), 0), ring));
  }

  /** Many calls before it rings are one. */
  soon(name: string, callback: () => void, delayMs = 0): void {
    if (!this.#cancels.has(name)) this.set(name, this.clock.now() + delayMs, callback);
  }

  close(): void {
    this.closed = true;
    for (const cancel of this.#cancels.values()) cancel();
  }
}
