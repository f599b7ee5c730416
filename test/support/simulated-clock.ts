import { setImmediate as nextTurn } from "node:timers/promises";
import { Agenda } from "../../src/simulator/agenda.ts";
import type { Clock } from "../../src/system/clock.ts";

const START = Date.UTC(2030, 0, 1);

/** More timers than this at one instant are a loop that would never let time pass. */
const MOST_TIMERS_AT_ONCE = 100_000;

/** Time that passes only when a test says so, and chance that a seed repeats. */
export class SimulatedClock implements Clock {
  readonly #timers = new Agenda();
  #now = START;
  #random: number;

  constructor(seed = 1) {
    this.#random = seed;
  }

  now = (): number => this.#now;

  after = (ms: number, callback: () => void): (() => void) =>
    this.#timers.add(this.#now + Math.max(0, ms), callback);

  /** Mulberry32. */
  random = (): number => {
    this.#random = (this.#random + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.#random ^ (this.#random >>> 15), this.#random | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };

  get pendingTimers(): number {
    return this.#timers.size;
  }

  /** Fires the timers that fall due, in order. Promise chains settle before the first, and after each. */
  async advance(ms: number): Promise<void> {
    const end = this.#now + ms;
    let atOnce = 0;
    await nextTurn();
    for (let timer = this.#timers.takeDue(end); timer; timer = this.#timers.takeDue(end)) {
      atOnce = timer.at > this.#now ? 0 : atOnce + 1;
      if (atOnce > MOST_TIMERS_AT_ONCE) throw new Error("Timers keep firing without letting time pass.");
      this.#now = Math.max(this.#now, timer.at);
      timer.run();
      await nextTurn();
    }
    this.#now = Math.max(this.#now, end);
  }

  /** Lets just as much time pass as the promise needs. */
  async finish<T>(promise: Promise<T>): Promise<T> {
    const progress = { settled: false };
    const settle = () => {
      progress.settled = true;
    };
    promise.then(settle, settle);
    await this.advance(0);
    while (!progress.settled) {
      const next = this.#timers.nextAt;
      if (next === undefined) throw new Error("The promise is pending, and no timer is left to settle it.");
      await this.advance(next - this.#now);
    }
    return promise;
  }
}
