import type { Store } from "../../src/reconciler/world.ts";
import { BEAT_MS, EXPIRY_MS } from "../../src/state/lease.ts";
import type { FleetRecord } from "../../src/state/record.ts";
import type { FleetStatus } from "../../src/status/types.ts";

/** The state folder in memory. All that it holds goes through JSON, as it would on disk. */
export class SimulatedStore implements Store {
  writable = true;
  readonly execTimes = new Map<string, number>();
  #memory: string | undefined;
  #status: string | undefined;

  /** `onWrite` sees each text that is written. */
  constructor(private readonly onWrite: (text: string) => void) {}

  get published(): FleetStatus | undefined {
    return this.#status === undefined ? undefined : (JSON.parse(this.#status) as FleetStatus);
  }

  load(): FleetRecord | undefined {
    return this.#memory === undefined ? undefined : (JSON.parse(this.#memory) as FleetRecord);
  }

  save(record: FleetRecord): void {
    this.#memory = this.#write(record);
  }

  publish(status: FleetStatus): void {
    this.#status = this.#write(status);
  }

  /** A simulated step starts at once. */
  isStarting(): boolean {
    return false;
  }

  lastExec(jobId: string): number {
    return this.execTimes.get(jobId) ?? 0;
  }

  lose(): void {
    this.#memory = this.#status = undefined;
    this.execTimes.clear();
  }

  #write(value: object): string {
    if (!this.writable) throw new Error("ENOSPC: no space left on device");
    const text = JSON.stringify(value);
    this.onWrite(text);
    return text;
  }
}

export interface Contender {
  readonly host: string;
  readonly condition: "running" | "frozen" | "dead";
  /** Since when it has been frozen or dead. */
  readonly quietSince: number;
}

/** The real lease's timing. A running holder beats every `BEAT_MS`, so its last beat is worked out, not timed. */
export class SimulatedLease<Holder extends Contender> {
  holder: Holder | undefined;
  #takenAt = 0;

  take(holder: Holder, now: number): void {
    this.holder = holder;
    this.#takenAt = now;
  }

  /** When a contender may take it. Only on the holder's own host can its death be seen. */
  freeAt(contender: Holder): number {
    const { holder } = this;
    if (!holder || (holder.condition === "dead" && holder.host === contender.host)) return 0;
    if (holder.condition === "running") return Infinity;
    return holder.quietSince - ((holder.quietSince - this.#takenAt) % BEAT_MS) + EXPIRY_MS;
  }
}
