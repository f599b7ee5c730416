import type { FleetRecord } from "../state/record.ts";
import type { FleetStatus } from "../status/types.ts";
import { SECOND } from "../system/clock.ts";
import { messageOf } from "../system/errors.ts";
import { Alarms } from "./alarms.ts";
import type { World } from "./world.ts";

/** Changes are written together this long after the first, which keeps the write off a restart's path. */
const GATHER_MS = 10;

/** A large fleet takes longer to write, so it is written more rarely. */
const GATHER_MS_PER_RESOURCE = 0.1;

const RETRY_MS = 5 * SECOND;

interface Source {
  readonly settled: boolean;
  status(): FleetStatus;
  record(): FleetRecord;
}

/** Writes the loop's memory and status to the store when they have changed, and tells those who wait. */
export class Publisher {
  /** Why the store cannot be written, while it cannot. */
  failure: string | undefined;

  readonly #alarms: Alarms;
  readonly #listeners = new Set<(status: FleetStatus) => void>();
  #changed = false;
  #last: FleetStatus | undefined;

  constructor(
    private readonly world: World,
    private readonly source: Source,
    private readonly dry: boolean,
  ) {
    this.#alarms = new Alarms(world.clock);
  }

  /** Calls back with each new status. Returns a function that ends the calls. */
  listen(listener: (status: FleetStatus) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Something has happened. Even with no change to show, the fleet may have settled. */
  touch(changed: boolean): void {
    this.#changed ||= changed;
    if (!this.#changed && this.#last?.settled) return;
    const size = (this.#last?.allocations.length ?? 0) + (this.#last?.workers.length ?? 0);
    this.#alarms.soon("flush", () => this.#flushIfNew(), GATHER_MS + size * GATHER_MS_PER_RESOURCE);
  }

  /** Writes both now. */
  flush(): FleetStatus {
    this.#changed = false;
    const saved = this.save(false);
    const status = this.source.status();
    this.#last = status;
    if (!this.#write(() => this.world.store.publish(status)) || !saved) {
      this.#alarms.soon("retry", () => this.touch(true), RETRY_MS);
    }
    for (const listener of this.#listeners) listener(status);
    return status;
  }

  save(durable: boolean): boolean {
    const saved = this.#write(() => this.world.store.save(this.source.record(), durable));
    if (saved) this.failure = undefined;
    return saved;
  }

  close(): void {
    this.#alarms.close();
    this.#listeners.clear();
  }

  #flushIfNew(): void {
    if (this.#changed || this.source.settled) this.flush();
  }

  /** A loop that has lost its lease must not write over its successor's files. */
  #write(write: () => void): boolean {
    if (this.dry) return true;
    if (!this.world.holdsLease()) return false;
    try {
      write();
      return true;
    } catch (error) {
      const failure = `The state folder cannot be written, so no job is requested: ${messageOf(error)}`;
      if (!this.failure) {
        this.world.journal.note({
          kind: "fleet",
          name: "",
          reason: "StateUnwritable",
          message: failure,
          alert: true,
        });
      }
      this.failure = failure;
      return false;
    }
  }
}
