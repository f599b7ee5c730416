import { SECOND } from "../system/clock.ts";
import { CALM_TICK_MS, startTicker } from "../system/ticker.ts";
import { coalesce } from "./coalesce.ts";
import type { LocalPanes } from "./local-panes.ts";
import type { OtherHosts } from "./other-hosts.ts";
import type { Site } from "./site.ts";
import { openWakePipe, type WakePipe } from "./wake-pipe.ts";

/** How often to check while something is unsettled, or workers run on other hosts. */
const BUSY_TICK_MS = SECOND;

/** Keeps the sightings fresh between two refreshes. */
export class Watcher {
  #stopTicker: () => void;
  // What fails is tried again at the next tick.
  readonly #tick = coalesce(() => this.#check().catch(() => undefined));
  #pipe: WakePipe | undefined;
  #closed = false;
  #stirred = false;

  constructor(
    private readonly site: Site,
    private readonly local: LocalPanes,
    private readonly others: OtherHosts,
    private readonly onChange: (replica: string) => void,
  ) {
    this.#stopTicker = this.#startTicker();
    void this.#tick();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#stopTicker();
    await this.#tick();
    this.#pipe?.close();
  }

  #startTicker(): () => void {
    const isCalm = () => this.#pipe && !this.#stirred && !this.#hasLocalDoubt() && !this.#followsOthers();
    const periodMs = () => Math.min(isCalm() ? CALM_TICK_MS : BUSY_TICK_MS, this.site.beatMs);
    return startTicker(periodMs, () => {
      // Apart from the tick, so that a hung file server does not hold up this host's workers.
      if (this.#followsOthers()) void this.others.look();
      void this.#tick();
    });
  }

  #followsOthers(): boolean {
    const { others } = this;
    return others.replicas().length > 0 || others.disownedHere.size > 0 || others.doubt !== undefined;
  }

  #hasLocalDoubt(): boolean {
    return this.local.strays.size > 0 || this.local.doubt !== undefined;
  }

  async #check(): Promise<void> {
    if (this.#closed) return;
    if (!this.#pipe?.isIntact()) {
      this.#pipe?.close();
      this.#pipe = await openWakePipe(this.site, (...report) => this.#hear(...report)).catch(() => undefined);
      // Reports were missed. Without a pipe, as on a full disk, this is a poll.
      await this.local.look();
    } else if (this.#hasLocalDoubt()) {
      await this.local.look();
    } else if (this.#stirred) {
      // A worker that hides its marker is known by its session only if it is seen while its loop lives.
      this.local.processes.scan();
    }
    this.#stirred = false;
    await this.local.keepPulse();
  }

  #hear(replica: string, closed: boolean): void {
    if (!this.#stirred && !this.#closed) {
      this.#stirred = true;
      this.#stopTicker();
      this.#stopTicker = this.#startTicker();
    }
    if (closed) void this.local.look();
    else if (this.local.pane(replica) === undefined) void this.local.lookAtPanes();
    else {
      this.local.read(replica);
      this.onChange(replica);
    }
  }
}
