import type { Clock } from "../system/clock.ts";

/** One client's waits. Closing cuts them short, so that no timer outlives the client. */
export class Waits {
  readonly #open = new Set<() => void>();
  closed = false;

  constructor(private readonly clock: Clock) {}

  /** False if it was cut short. */
  sleep(ms: number, signal?: AbortSignal): Promise<boolean> {
    if (this.closed || signal?.aborted) return Promise.resolve(false);
    return new Promise((resolve) => {
      const finish = (slept: boolean) => {
        cancel();
        this.#open.delete(cutShort);
        signal?.removeEventListener("abort", cutShort);
        resolve(slept);
      };
      const cutShort = () => finish(false);
      const cancel = this.clock.after(ms, () => finish(true));
      this.#open.add(cutShort);
      signal?.addEventListener("abort", cutShort);
    });
  }

  close(): void {
    this.closed = true;
    for (const cutShort of this.#open) cutShort();
  }
}
