import { allocationNamed } from "../../machines/allocation/names.ts";
import { doubling } from "../../machines/backoff.ts";
import { SlurmError } from "../slurm/error.ts";
import type { Job } from "../slurm/types.ts";
import { SECOND } from "../system/clock.ts";
import { messageOf } from "../system/errors.ts";
import type { World } from "./world.ts";

/** The pause before a second look, when a live job has vanished from the listing without having ended. */
const CONFIRM_MS = SECOND;

/** While Slurm does not answer it is asked at least this often, and never more often than once a second. */
const LONGEST_RETRY_MS = 30 * SECOND;

export interface Listing {
  /** By allocation: the jobs under its name or with its mark. */
  jobs: Map<string, Job[]>;
  /** Counts the looks begun, so that one begun after an effect can be told from one begun before it. */
  serial: number;
  askedAt: number;
  answeredAt: number;
}

export interface Outage {
  since: number;
  message: string;
  /** Slurm's commands are not on PATH. */
  missing: boolean;
}

interface Subscriber {
  resyncMs(): number;
  declares(allocation: string): boolean;
  /** Called after each look, whether or not it succeeded. */
  looked(): void;
}

/** The one place that lists jobs. All who want a look at the same moment share one squeue call. */
export class Queue {
  listing: Listing | undefined;
  outage: Outage | undefined;
  /** Since when every look has succeeded. */
  answeringSince = 0;
  /** The serial of the last look begun. */
  serial = 0;

  #failures = 0;
  #distrustedSerial = 0;
  #current: Promise<void> | undefined;
  #next: Promise<void> | undefined;
  #cancelTimer: (() => void) | undefined;
  #closed = false;

  /** `live` holds the jobs that are remembered to be live. */
  constructor(
    private readonly world: World,
    private readonly subscriber: Subscriber,
    private live: string[],
  ) {}

  get looking(): boolean {
    return this.#current !== undefined || this.#next !== undefined;
  }

  /** Resolves when a look that began after this call has ended, well or not. */
  refresh(): Promise<void> {
    this.#next ??= Promise.resolve(this.#current).then(() => {
      this.#next = undefined;
      this.#current = this.#look();
      return this.#current;
    });
    return this.#next;
  }

  /** The listing in hand, and any look under way, may lack jobs that matter now. */
  distrust(): void {
    this.#distrustedSerial = this.serial;
  }

  /** Whether the queue is known, from a look that began after the one with this serial. */
  isKnownAfter(serial: number): boolean {
    return !this.outage && (this.listing?.serial ?? 0) > Math.max(serial, this.#distrustedSerial);
  }

  close(): void {
    this.#closed = true;
    this.#cancelTimer?.();
  }

  async #look(): Promise<void> {
    const { clock } = this.world;
    if (this.#closed) return;
    this.#cancelTimer?.();
    try {
      const listing = await this.#listConfirmed();
      if (this.outage || !this.listing) this.answeringSince = listing.askedAt;
      this.listing = listing;
      this.live = liveIds(listing);
      this.outage = undefined;
      this.#failures = 0;
    } catch (error) {
      const missing = error instanceof SlurmError && error.kind === "missing";
      this.outage = { since: this.outage?.since ?? clock.now(), message: messageOf(error), missing };
      this.#failures++;
    }
    this.#current = undefined;
    if (this.#closed) return;
    const retryMs = this.outage
      ? doubling(this.#failures, { jitter: () => 0 }, SECOND, LONGEST_RETRY_MS)
      : Infinity;
    this.#cancelTimer = clock.after(Math.min(retryMs, this.subscriber.resyncMs()), () => void this.refresh());
    this.subscriber.looked();
  }

  /**
   * Ended jobs stay listed for minutes, so a live one that simply vanishes is more likely a bad reply. So may be a
   * queue that is newly empty, after which an old job would pass for the answer to a request.
   */
  async #listConfirmed(): Promise<Listing> {
    const { listing, empty } = await this.#list();
    const listed = new Set([...listing.jobs.values()].flat().map(({ id }) => id));
    if (this.live.some((id) => !listed.has(id))) {
      await new Promise<void>((resolve) => {
        const cancel = this.world.clock.after(CONFIRM_MS, resolve);
        this.#cancelTimer = () => (cancel(), resolve());
      });
    } else if (!empty || this.listing?.jobs.size === 0) {
      return listing;
    }
    return this.#closed ? listing : (await this.#list()).listing;
  }

  async #list(): Promise<{ listing: Listing; empty: boolean }> {
    const { clock, slurm } = this.world;
    const serial = ++this.serial;
    const askedAt = clock.now();
    const all = await slurm.jobs().catch((error: unknown) => {
      // At once: another resource may step before the failure has come up to `#look`.
      this.distrust();
      throw error;
    });
    const jobs = new Map<string, Job[]>();
    for (const job of all) {
      const name = job.owner === "us" ? (job.mark?.allocation ?? allocationNamed(job.name)) : job.name;
      if (job.owner === "otherFleet" || (job.owner === "stranger" && !this.subscriber.declares(name)))
        continue;
      if (!jobs.get(name)?.push(job)) jobs.set(name, [job]);
    }
    return { listing: { jobs, serial, askedAt, answeredAt: clock.now() }, empty: all.length === 0 };
  }
}

function liveIds({ jobs }: Listing): string[] {
  return [...jobs.values()].flat().flatMap((job) => (job.phase === "ended" ? [] : job.id));
}
