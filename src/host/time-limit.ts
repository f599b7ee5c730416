import { SECOND } from "../system/clock.ts";
import { UserError } from "../system/errors.ts";

/** A file server that is down does not fail a call: it holds it, for as long as it is down. */
const FILE_TIMEOUT_MS = 15 * SECOND;

/** Stops waiting for work in the state folder. The work itself cannot be cancelled. */
export function withinTimeLimit<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(new UserError("The state folder does not answer.")),
      FILE_TIMEOUT_MS,
    );
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
