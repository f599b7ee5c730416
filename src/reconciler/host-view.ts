import type { Sighting } from "../host/types.ts";
import { SECOND } from "../system/clock.ts";
import type { World } from "./world.ts";

/** A login node with workers writes its records again every 3 s. The rest is for a slow file server. */
const RECORDS_RETURN_MS = 5 * SECOND;

const OFF_THE_RECORD: Sighting = {
  kind: "unknown",
  message: "Nothing is stored of this fleet, so other login nodes get a few seconds to say what they run.",
};

/** What the loop has seen of tmux and of the other login nodes, and how far that can be believed. */
export class HostView {
  /** How many looks have begun. */
  looks = 0;
  seenAt: number | undefined;

  #lastEnded = 0;
  #distrusted = 0;
  #recordsDueAt: number | undefined;

  /** `recordsLost`: the other hosts' records went with the state folder. */
  constructor(
    private readonly world: Pick<World, "host" | "clock">,
    recordsLost: boolean,
  ) {
    if (recordsLost) this.#recordsDueAt = world.clock.now() + RECORDS_RETURN_MS;
  }

  get known(): boolean {
    return this.#lastEnded > this.#distrusted;
  }

  /** No look has begun since the lost records were due back, so a worker that is not seen may still run. */
  get awaitsHosts(): boolean {
    return this.#recordsDueAt !== undefined;
  }

  see(replica: string): Sighting {
    const sighting = this.world.host.see(replica);
    return sighting.kind === "absent" && this.awaitsHosts ? OFF_THE_RECORD : sighting;
  }

  /** What is in hand, and any look under way, may lack sessions that matter now. */
  distrust(): void {
    this.#distrusted = this.looks;
  }

  async look(): Promise<void> {
    const { host, clock } = this.world;
    const serial = ++this.looks;
    const askedAt = clock.now();
    await host.refresh();
    this.#lastEnded = Math.max(this.#lastEnded, serial);
    this.seenAt = clock.now();
    if (askedAt >= (this.#recordsDueAt ?? 0)) this.#recordsDueAt = undefined;
  }

  nextLookAt(resyncMs: number): number {
    return Math.min(this.world.clock.now() + resyncMs, this.#recordsDueAt ?? Infinity);
  }
}
