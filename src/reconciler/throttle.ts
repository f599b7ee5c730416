interface Wakeable {
  wake(): void;
}

/**
 * Lets only so many resources act at once. One that is turned away does not queue its effect: it is woken when it
 * has a place, and decides anew, so that nothing is done on a view that grew old in the wait.
 */
export class Throttle {
  readonly #acting = new Set<Wakeable>();
  readonly #waiting = new Set<Wakeable>();

  constructor(private readonly most: number) {}

  admits(one: Wakeable): boolean {
    (this.#acting.has(one) || this.#acting.size < this.most ? this.#acting : this.#waiting).add(one);
    return this.#acting.has(one);
  }

  keepsWaiting(one: Wakeable): boolean {
    return this.#waiting.has(one);
  }

  /** Gives its place, if it has one, to the one that has waited longest. */
  leave(one: Wakeable): void {
    const [next] = this.#waiting;
    if (!this.#acting.delete(one) || next === undefined) return;
    this.#waiting.delete(next);
    this.#acting.add(next);
    next.wake();
  }
}
