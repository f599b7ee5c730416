import { type Effect, onlyReads } from "../../machines/effects.ts";
import type { Fleet } from "../spec/types.ts";
import { type FleetRecord, RECORD_VERSION } from "../state/record.ts";
import { type FleetStatus, isoTime } from "../status/types.ts";
import { Alarms } from "./alarms.ts";
import { HostView } from "./host-view.ts";
import type { Loop, Member } from "./loop.ts";
import { Publisher } from "./publisher.ts";
import { Queue } from "./queue.ts";
import { Roster } from "./roster.ts";
import { REMOVAL_DELAY_MS, type Scope, Wishes } from "./wishes.ts";
import type { World } from "./world.ts";

export interface ReconcilerOptions {
  scope: Scope;
  /** When the spec file last changed. */
  changedAt: number;
  /** Change and store nothing: each resource halts where it would act. `plan` ranks lanes first. */
  dry?: "status" | "plan";
  /** Have Slurm tell of a job's end, at the cost of a step in each. It pays where the loop stays a while. */
  watchJobs?: boolean;
  /** Another login node has acted for this fleet, so with nothing stored, its workers may be off the record. */
  otherHosts?: boolean;
}

/** The one loop behind a pass, `--watch`, `plan`, `status`, `exec`, `demo` and the tests. */
export class Reconciler implements Loop {
  readonly queue: Queue;
  readonly roster: Roster;
  readonly wishes: Wishes;
  readonly publisher: Publisher;
  rejectedEdit: string | undefined;

  readonly #alarms: Alarms;
  readonly #view: HostView;
  #outage: string | undefined;

  constructor(
    readonly world: World,
    public fleet: Fleet,
    private readonly options: ReconcilerOptions,
  ) {
    const stored = world.store.load();
    const subscriber = {
      resyncMs: () => this.fleet.resyncMs,
      declares: (name: string) => this.roster.allocations.has(name),
      looked: () => this.#queueSeen(),
    };
    const remembered = Object.values(stored?.allocations ?? {}).flatMap(({ memory }) => memory.jobId ?? []);
    this.queue = new Queue(world, subscriber, remembered);
    const recordsLost = !options.dry && (stored ? stored.awaitsHosts : options.otherHosts);
    this.#view = new HostView(world, recordsLost === true);
    this.roster = new Roster(this, this.queue, this.#view, stored);
    this.wishes = new Wishes(
      options.scope,
      ({ kind, name }) =>
        kind === "allocation" && this.roster.allocations.get(name)?.spec?.mode === "on-demand",
    );
    this.publisher = new Publisher(world, this, options.dry !== undefined);
    this.#alarms = new Alarms(world.clock);
    this.setPause(stored?.pause);
    this.apply(fleet, options.changedAt);
    if (!options.dry) world.host.watch((name) => this.#paneChanged(name));
    void this.#lookAtHost();
  }

  /** Puts a valid spec in force. */
  apply(fleet: Fleet, changedAt: number): void {
    const known = this.roster.allocations.size;
    const gainsCursor = this.#view.looks > 0 && fleet.workers.some((worker) => worker.cursor);
    const resyncChanged = fleet.resyncMs !== this.fleet.resyncMs;
    this.fleet = fleet;
    this.rejectedEdit = undefined;
    for (const worker of this.roster.declare(fleet)) worker.interrupt();
    this.#allowRemovalsAt(this.options.dry ? 0 : changedAt + REMOVAL_DELAY_MS);
    // A listing leaves out strangers' jobs under names that were not declared then; tmux likewise.
    if (this.roster.allocations.size > known || !this.queue.listing || resyncChanged)
      this.#lookAtQueueAgain();
    if (gainsCursor || resyncChanged) {
      this.#view.distrust();
      void this.#lookAtHost();
    }
    this.wakeAll();
  }

  /** The spec file cannot be used. The last good spec stays, and what it had dropped is not removed yet. */
  reject(message: string): void {
    if (message !== this.rejectedEdit)
      this.#note("EditRejected", `The edit was not applied. ${message}`, true);
    this.rejectedEdit = message;
    this.#allowRemovalsAt(Infinity);
    this.wakeAll();
  }

  setPause(pause: FleetRecord["pause"]): void {
    this.wishes.pause = pause;
    this.#alarms.set("resume", pause?.until ?? Infinity, () => {
      this.wishes.pause = undefined;
      this.#note("Resumed", "The pause is over.", false);
      this.wakeAll();
    });
  }

  /** Looks at the queue and at tmux now. */
  async look(): Promise<void> {
    const listed = this.roster.allocations.size > 0 || this.wishes.down ? this.queue.refresh() : undefined;
    await Promise.all([listed, this.#lookAtHost()]);
  }

  wakeAll(): void {
    for (const resource of this.roster.all) resource.wake();
    this.publisher.touch(true);
  }

  /** See `FleetStatus.settled`. */
  get settled(): boolean {
    if (this.queue.looking || !this.#view.known || this.#view.awaitsHosts) return false;
    const removing = this.wishes.scope === "fleet" && this.rejectedEdit === undefined;
    return !this.roster.all.some(
      (one) => one.inMotion || (removing && one.declared && this.wishes.for(one) === "leave"),
    );
  }

  status(): FleetStatus {
    const { listing } = this.queue;
    // `down` looks for leftover jobs in any fleet, but one of workers alone needs no Slurm.
    const needless = this.queue.outage?.missing && this.roster.allocations.size === 0;
    const outage = needless ? undefined : this.queue.outage;
    const { pause } = this.wishes;
    return {
      fleet: this.fleet.name,
      file: this.fleet.file,
      observedAt: isoTime(this.roster.allocations.size > 0 ? listing?.askedAt : this.#view.seenAt),
      watcher: null,
      allocations: [...this.roster.allocations.values()].map((one) => one.status()),
      workers: this.roster.workersInOrder.map((one) => one.status()),
      stale: outage && { since: isoTime(outage.since) ?? "", message: outage.message },
      rejectedEdit: this.rejectedEdit,
      unsaved: this.publisher.failure,
      paused: pause && { until: isoTime(pause.until) },
      settled: this.settled,
    };
  }

  record(): FleetRecord {
    const { allocations, workers } = this.roster;
    return {
      version: RECORD_VERSION,
      pause: this.wishes.pause,
      awaitsHosts: this.#view.awaitsHosts || undefined,
      allocations: Object.fromEntries([...allocations].map(([name, one]) => [name, one.record()])),
      workers: Object.fromEntries([...workers].map(([name, one]) => [name, one.record()])),
    };
  }

  /** Ends the loop. Jobs and workers live on. */
  close(): void {
    this.publisher.close();
    this.#alarms.close();
    this.queue.close();
    for (const resource of this.roster.all) resource.close();
  }

  wishFor(member: Member) {
    return this.wishes.for(member);
  }

  standingOf(member: Member) {
    const standing = this.wishes.standingOf(member);
    return this.options.dry === "status" ? { ...standing, tended: false } : standing;
  }

  permits(member: Member, effect: Effect): boolean {
    if (onlyReads(effect)) return true;
    if (this.options.dry) return this.options.dry === "plan" && effect.type === "rank";
    return this.wishes.tends(member) && this.world.holdsLease();
  }

  commit(): boolean {
    return this.publisher.save(true);
  }

  stepped(member: Member, changed: boolean): void {
    this.roster.stepped(member);
    this.publisher.touch(changed);
    if (changed && member.kind === "allocation") this.#alarms.soon("watch", () => this.#watchJobs());
  }

  #lookAtQueueAgain(): void {
    if (this.roster.allocations.size === 0) return;
    this.queue.distrust();
    void this.queue.refresh();
  }

  #queueSeen(): void {
    const { listing, outage } = this.queue;
    if (outage?.message !== this.#outage) {
      const message = outage
        ? `Nothing is done to any job until Slurm answers. ${outage.message}`
        : "Slurm answers again.";
      this.#note(outage ? "SlurmUnreachable" : "SlurmReachable", message, outage?.missing ?? false);
      this.#outage = outage?.message;
    }
    for (const [name, jobs] of listing?.jobs ?? []) {
      if (jobs.some((job) => job.owner === "us" && job.phase !== "ended")) this.roster.allocation(name);
    }
    for (const allocation of this.roster.allocations.values()) allocation.wake();
    this.publisher.touch(true);
    this.#alarms.soon("watch", () => this.#watchJobs());
  }

  #watchJobs(): void {
    if (this.options.dry) return;
    const homes = [...this.roster.allocations.values()].map((one) => this.wishes.tends(one) && one.home);
    const ids = this.options.watchJobs ? homes.flatMap((job) => (typeof job === "object" ? job.id : [])) : [];
    this.world.slurm.watch(ids, () => void this.queue.refresh());
  }

  async #lookAtHost(): Promise<void> {
    const awaited = this.#view.awaitsHosts;
    await this.#view.look();
    if (this.#alarms.closed) return;
    for (const name of this.world.host.replicas()) this.roster.worker(name);
    for (const worker of this.roster.workers.values()) worker.wake();
    this.publisher.touch(awaited || this.roster.allocations.size === 0);
    this.#alarms.set("host", this.#view.nextLookAt(this.fleet.resyncMs), () => void this.#lookAtHost());
  }

  #paneChanged(name: string): void {
    const worker = this.roster.workers.get(name);
    // A step that has ended may be the only sign that its job has.
    const sighting = this.world.host.see(name);
    if (sighting.kind === "exited" && sighting.mark.jobId !== undefined) void this.queue.refresh();
    // A probe of a worker that has died is not worth waiting for.
    if (worker?.state === "running" || worker?.state === "draining") worker.interrupt();
    else worker?.wake();
  }

  #allowRemovalsAt(moment: number): void {
    this.wishes.removalsAllowed = moment <= this.world.clock.now();
    this.#alarms.set("removals", this.wishes.removalsAllowed ? Infinity : moment, () => {
      this.wishes.removalsAllowed = true;
      this.wakeAll();
    });
  }

  #note(reason: string, message: string, alert: boolean): void {
    this.world.journal.note({ kind: "fleet", name: this.fleet.name, reason, message, alert });
  }
}
