/** Gives all who ask the same slow question one answer, while it is being found and for a time after. */
export class SharedAnswers<T> {
  readonly #answers = new Map<string, { answer: Promise<T>; staleAt: number }>();

  /** `keepMs` gets undefined where the question threw. */
  constructor(private readonly keepMs: (answer: T | undefined) => number) {}

  get(question: string, find: () => Promise<T>): Promise<T> {
    for (const [key, { staleAt }] of this.#answers)
      if (staleAt <= performance.now()) this.#answers.delete(key);
    const known = this.#answers.get(question);
    if (known) return known.answer;
    const entry = { answer: find(), staleAt: Number.POSITIVE_INFINITY };
    const settle = (answer?: T) => {
      entry.staleAt = performance.now() + this.keepMs(answer);
    };
    entry.answer.then(settle, () => settle());
    this.#answers.set(question, entry);
    return entry.answer;
  }
}
