interface Entry {
  at: number;
  run: () => void;
}

/** Callbacks in order of time, and at one time in the order that they came. */
export class Agenda {
  readonly #entries: Entry[] = [];

  get size(): number {
    return this.#entries.length;
  }

  get nextAt(): number | undefined {
    return this.#entries[0]?.at;
  }

  /** Returns a function that takes it off again. */
  add(at: number, run: () => void): () => void {
    const entry = { at, run };
    this.#entries.splice(this.#entries.findLastIndex((other) => other.at <= at) + 1, 0, entry);
    return () => {
      const index = this.#entries.indexOf(entry);
      if (index >= 0) this.#entries.splice(index, 1);
    };
  }

  takeDue(time: number): Entry | undefined {
    return (this.nextAt ?? Infinity) <= time ? this.#entries.shift() : undefined;
  }
}
