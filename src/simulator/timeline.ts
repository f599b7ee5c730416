import type { Clock } from "../system/clock.ts";
import { Agenda } from "./agenda.ts";

/**
 * The simulated world's future. It holds one timer, and only while someone is connected. With nobody there,
 * what fell due is replayed at its proper time on the next look: jobs live on, and no process is kept alive.
 */
export class Timeline {
  readonly #agenda = new Agenda();
  #replaying: number | undefined;
  #holders = 0;
  #timer: { at: number; cancel: () => void } | undefined;

  constructor(readonly clock: Clock) {}

  now(): number {
    return this.#replaying ?? this.clock.now();
  }

  after(ms: number, callback: () => void): () => void {
    const remove = this.#agenda.add(this.now() + ms, callback);
    this.#arm();
    return remove;
  }

  /** Every way into the world calls this first. */
  catchUp(): void {
    if (this.#replaying !== undefined) return;
    const now = this.clock.now();
    for (let event = this.#agenda.takeDue(now); event; event = this.#agenda.takeDue(now)) {
      this.#replaying = event.at;
      try {
        event.run();
      } finally {
        this.#replaying = undefined;
      }
    }
    this.#arm();
  }

  hold(): void {
    this.#holders++;
    this.catchUp();
  }

  release(): void {
    this.#holders--;
    this.#arm();
  }

  #arm(): void {
    const at = this.#holders > 0 ? this.#agenda.nextAt : undefined;
    if (at === this.#timer?.at) return;
    this.#timer?.cancel();
    this.#timer = undefined;
    if (at === undefined) return;
    const cancel = this.clock.after(Math.max(0, at - this.clock.now()), () => {
      this.#timer = undefined;
      this.catchUp();
    });
    this.#timer = { at, cancel };
  }
}
