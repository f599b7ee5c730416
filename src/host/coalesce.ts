import { setImmediate } from "node:timers/promises";

/**
 * Lets a burst of callers share one run of `task`, which is what keeps 2,000 workers from costing 2,000 looks.
 * Runs never overlap, and each caller gets one that began after its call.
 */
export function coalesce<T>(task: () => T | Promise<T>): () => Promise<T> {
  let current: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  return () => {
    next ??= current.then(async () => {
      await setImmediate();
      next = undefined;
      return task();
    });
    current = next.catch(() => undefined);
    return next;
  };
}
