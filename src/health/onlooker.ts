import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { withoutSecrets } from "../launch/secrets.ts";
import { OWN_STEP, srunIn } from "../slurm/step.ts";
import { SECOND } from "../system/clock.ts";
import { codeOf } from "../system/errors.ts";
import type { Reading, Request } from "./sense.mjs";
// oxlint-disable-next-line import/default -- `?raw` gives the text of the file, not its exports.
import program from "./sense.mjs?raw";

/** On top of a request's own limit: for the step to start, and the answer to travel. */
const REACH_LIMIT_MS = 10 * SECOND;

/** How long a step has to end by itself, and then to obey TERM. */
const EXIT_LIMIT_MS = 2 * SECOND;

const LONGEST_COMPLAINT = 2000;

/** The program travels in the environment, to keep it out of `ps` and of Slurm's accounting. */
const BOOT = "import(process.env.RECONCILE_ONLOOKER).then((onlooker) => onlooker.serve())";

export interface Place {
  jobId: string;
  node: string;
}

/** One step on a compute node that carries out requests, and ends when our pipe to it closes. */
export class Onlooker {
  /** Why it is of no more use, once that is so. */
  failure: string | undefined;
  hasAnswered = false;
  readonly #child;
  readonly #exited: Promise<void>;
  readonly #waiting = new Map<number, (reading: Reading) => void>();
  readonly #node: string;
  #lastId = 0;

  constructor(place: Place, env: NodeJS.ProcessEnv) {
    const [srun, ...options] = srunIn({ ...place, name: OWN_STEP });
    this.#node = place.node;
    // The watcher's own node: a compute node may have none on PATH, but shares the file system.
    this.#child = spawn(srun, [...options, "--export=ALL", "--quiet", process.execPath, "-e", BOOT], {
      cwd: "/",
      env: {
        ...env,
        RECONCILE_ONLOOKER: `data:text/javascript;base64,${Buffer.from(program).toString("base64")}`,
      },
      detached: true,
    });
    let complaint = "";
    this.#exited = new Promise((resolve) => {
      const ended = (cause: string) => resolve(this.#fail(cause));
      this.#child.on("error", (error) => ended(`srun could not be run (${codeOf(error)})`));
      this.#child.on("close", () =>
        ended(withoutSecrets(complaint, env).trim().split("\n")[0] || "the step ended"),
      );
    });
    this.#child.stderr.on("data", (text) => {
      if (complaint.length < LONGEST_COMPLAINT) complaint += text;
    });
    // A broken pipe is followed by `close`, which says why.
    this.#child.stdin.on("error", () => undefined);
    createInterface({ input: this.#child.stdout }).on("line", (line) => this.#hear(line));
  }

  ask(request: Request, signal: AbortSignal): Promise<Reading> {
    if (this.failure !== undefined) return Promise.resolve({ kind: "unreached", cause: this.failure });
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      const answer = (reading: Reading) => {
        clearTimeout(timer);
        signal.removeEventListener("abort", callOff);
        this.#waiting.delete(id);
        resolve(reading);
      };
      const callOff = () => answer({ kind: "unreached", cause: "the probe was called off" });
      const timer = setTimeout(() => void this.close("no answer came"), request.timeoutMs + REACH_LIMIT_MS);
      this.#waiting.set(id, answer);
      signal.addEventListener("abort", callOff);
      if (signal.aborted) callOff();
      else this.#child.stdin.write(`${JSON.stringify({ id, request })}\n`);
    });
  }

  async close(cause = "the step was closed"): Promise<void> {
    this.#fail(cause);
    this.#child.stdin.end();
    const timers = [
      setTimeout(() => this.#child.kill("SIGTERM"), EXIT_LIMIT_MS),
      setTimeout(() => this.#abandon(), 2 * EXIT_LIMIT_MS),
    ];
    await this.#exited;
    timers.forEach(clearTimeout);
  }

  /** srun's helper process outlives it to cancel the step, and holds the pipes meanwhile. */
  #abandon(): void {
    this.#child.kill("SIGKILL");
    this.#child.stdout.destroy();
    this.#child.stderr.destroy();
  }

  #hear(line: string): void {
    try {
      const { id, reading } = JSON.parse(line) as { id: number; reading: Reading };
      this.hasAnswered ||= this.#waiting.has(id);
      this.#waiting.get(id)?.(reading);
    } catch {
      // A site's prolog prints here too.
    }
  }

  #fail(cause: string): void {
    this.failure ??= `${this.#node} cannot be reached: ${cause}`;
    for (const answer of this.#waiting.values()) answer({ kind: "unreached", cause: this.failure });
  }
}
