import { dirname } from "node:path";
import type { Logger } from "pino";
import type { Fleet } from "../spec/types.ts";
import type { FleetEvent } from "../state/history.ts";
import { SECOND } from "../system/clock.ts";
import { run } from "../system/run.ts";

const TIME_LIMIT_MS = 30 * SECOND;

/** Events beyond this many that wait for the hook are dropped. They are still in the history. */
const MOST_WAITING = 100;

/** How long a command that is about to end waits for the hook, before it kills it. */
const PARTING_MS = 3 * SECOND;

/** Runs the spec's `notify` hook, for one event at a time, beside the loop. */
export class Notifier {
  #last = Promise.resolve();
  #waiting = 0;
  readonly #closed = new AbortController();

  constructor(
    private readonly fleet: () => Fleet,
    private readonly env: NodeJS.ProcessEnv,
    private readonly logger: Logger,
  ) {}

  send(event: FleetEvent): void {
    const { notify, file } = this.fleet();
    if (notify === undefined || this.#waiting >= MOST_WAITING) return;
    const [program, ...args] = notify;
    const input = `${JSON.stringify(event)}\n`;
    this.#waiting++;
    this.#last = this.#last.then(async () => {
      const { signal } = this.#closed;
      if (signal.aborted) return;
      const options = { timeoutMs: TIME_LIMIT_MS, env: this.env, cwd: dirname(file), input, signal };
      const { outcome, exitCode } = await run(program, args, options);
      this.#waiting--;
      const causes = {
        failed: `exited with code ${exitCode}`,
        missing: "could not be run",
        killed: "took too long, and was killed",
      };
      if (outcome !== "ok")
        this.logger.warn({ reason: "NotifyFailed" }, `The notify hook ${causes[outcome]}.`);
    });
  }

  async close(): Promise<void> {
    await Promise.race([this.#last, new Promise((resolve) => setTimeout(resolve, PARTING_MS).unref())]);
    // Nothing would hold it to its time limit once this process has gone.
    this.#closed.abort();
  }
}
