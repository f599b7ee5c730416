import type { PaneMark } from "../host/types.ts";
import type { Health, Launcher, Preparation, Seat } from "../launch/types.ts";
import type { Fleet, Replica } from "../spec/types.ts";
import type { Clock } from "../system/clock.ts";
import { Waits } from "./waits.ts";

/** A port in its mark is what tells a Cursor worker from others. */
const CURSOR_PORT = 8080;

/** Prepares and probes nothing real. Every replica is ready at once and idle, until a control says otherwise. */
export class SimulatedLauncher implements Launcher {
  readonly calls = { prepare: 0, probe: 0 };
  readonly #blocks = new Map<string, { reason: string; message: string }>();
  readonly #delays = new Map<string, number>();
  readonly #health = new Map<string, Health>();
  readonly #busySince = new Map<string, number>();
  #waits: Waits;

  constructor(private readonly clock: Clock) {
    this.#waits = new Waits(clock);
  }

  block(replica: string, reason = "ProgramMissing", message = `${replica} cannot start: ${reason}`): void {
    this.#blocks.set(replica, { reason, message });
  }

  unblock(replica: string): void {
    this.#blocks.delete(replica);
  }

  /** Each `prepare` takes this long, as a clone would. */
  delay(replica: string, ms: number): void {
    this.#delays.set(replica, ms);
  }

  setHealth(replica: string, state: Health["state"], detail?: string): void {
    if (state !== "busy") this.#busySince.delete(replica);
    else if (!this.#busySince.has(replica)) this.#busySince.set(replica, this.clock.now());
    this.#health.set(replica, { state, detail });
  }

  busySince(replica: string): number | undefined {
    return this.#busySince.get(replica);
  }

  healthOf(replica: string): Health {
    return this.#health.get(replica) ?? { state: "idle" };
  }

  async prepare(
    _fleet: Fleet,
    { name, worker }: Replica,
    seat: Seat | undefined,
    signal: AbortSignal,
  ): Promise<Preparation> {
    this.calls.prepare++;
    const delay = this.#delays.get(name);
    if (delay && !(await this.#waits.sleep(delay, signal))) {
      return { ready: false, reason: "Interrupted", message: `Preparing ${name} was interrupted` };
    }
    const block = this.#blocks.get(name);
    if (block) return { ready: false, ...block };
    return {
      ready: true,
      launch: {
        replica: name,
        session: `${worker.cursor ? "cursor-worker" : "worker"}-${name}`,
        argv: worker.command ?? ["agent", "worker", "start"],
        cwd: worker.dir ?? "/",
        env: worker.env,
        secrets: [],
        mark: {
          revision: worker.revision,
          ...(seat && { jobId: seat.jobId, node: seat.node }),
          ...(worker.cursor && { port: CURSOR_PORT }),
        },
        stopGraceMs: worker.stopGraceMs,
      },
    };
  }

  async probe(_fleet: Fleet, replica: Replica, _mark: PaneMark, _signal: AbortSignal): Promise<Health> {
    this.calls.probe++;
    return this.healthOf(replica.name);
  }

  /** Nothing is kept open for a probe. */
  forget(_replica: string): void {}

  /** The controls stay as they are, so that the next watcher can use the same launcher. */
  async close(): Promise<void> {
    this.#waits.close();
    this.#waits = new Waits(this.clock);
  }
}
