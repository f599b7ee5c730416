import type { FSWatcher } from "node:fs";
import type { Logger } from "pino";
import { Reconciler } from "../reconciler/reconciler.ts";
import { handleRequest } from "../reconciler/requests.ts";
import type { Scope } from "../reconciler/wishes.ts";
import type { Slurm } from "../slurm/types.ts";
import { signIn } from "../state/hosts-seen.ts";
import { inboxFolder, type Request, serveInbox } from "../state/inbox.ts";
import { makePrivateFolder, Unwritable } from "../state/json.ts";
import { saveLastGood } from "../state/last-good.ts";
import { Lease, type Role } from "../state/lease.ts";
import { markDown, markUp, recordSource } from "../state/source.ts";
import { fileStore, forgetMemory } from "../state/store.ts";
import type { FleetStatus } from "../status/types.ts";
import { isDown } from "../status/verdicts.ts";
import { isUserError, messageOf, UserError } from "../system/errors.ts";
import { CALM_TICK_MS, startTicker } from "../system/ticker.ts";
import { watchPath } from "../system/watch-path.ts";
import { FileJournal } from "./journal.ts";
import type { Target } from "./locate.ts";
import { Notifier } from "./notifier.ts";
import { type Adapters, closeAdapters, openAdapters } from "./real-world.ts";
import { type LoadedSpec, readSpec } from "./spec-file.ts";
import { SpecWatch } from "./spec-watch.ts";
import { stampOf } from "./stamp.ts";

/** Effects in one burst share a reading of the lease, which on NFS costs two round trips. */
const LEASE_READ_LASTS_MS = 5;

export interface SessionOptions {
  role: Role;
  scope: Scope;
  logger: Logger;
  watchJobs: boolean;
  /** Only `demo` passes one. */
  slurm?: Slurm;
}

/** `lost`: the lease is another's, or its file is gone. */
export type SessionEnd = "closed" | "lost" | "yielded" | "down";

/** One tenure of the lease: the loop on the real world, with the spec file watched and the inbox served. */
export class Session {
  readonly loop: Reconciler;
  readonly ended: Promise<SessionEnd>;
  /** The last status, once the session has ended. */
  finalStatus: FleetStatus | undefined;

  readonly #adapters: Adapters;
  readonly #journal: FileJournal;
  readonly #notifier: Notifier;
  /** inotify misses other hosts' writes. The tick also renews the lease. */
  readonly #stopTicker = startTicker(
    () => CALM_TICK_MS,
    () => this.#serve() && this.#specWatch.look(),
  );
  readonly #specWatch: SpecWatch;
  readonly #inboxWatcher: FSWatcher | undefined;
  #resolveEnded!: (end: SessionEnd) => void;
  #ending = false;
  #heldAt = -Infinity;

  /** Undefined where another process holds the lease. */
  static open(target: Target, spec: LoadedSpec, options: SessionOptions): Session | undefined {
    let lease: Lease | undefined;
    try {
      lease = Lease.take(target.folder, options.role);
      if (lease) recordSource(target.fleet, target.file, target.env);
    } catch (error) {
      lease?.release();
      throw new Unwritable(target.folder, error);
    }
    return lease && new Session(target, spec, lease, options);
  }

  private constructor(
    private readonly target: Target,
    public spec: LoadedSpec,
    readonly lease: Lease,
    { scope, logger, watchJobs, slurm }: SessionOptions,
  ) {
    this.ended = new Promise((resolve) => (this.#resolveEnded = resolve));
    this.#notifier = new Notifier(() => this.spec.fleet, target.env, logger);
    this.#journal = new FileJournal(target, logger, this.#notifier);
    this.#adapters = openAdapters(target, () => this.spec, slurm);
    const store = fileStore(target.folder, lease.holder);
    const world = { ...this.#adapters, store, journal: this.#journal, holdsLease: () => this.#holdsLease() };
    const otherHosts = signIn(target.fleet, lease.holder.host, target.env);
    this.loop = new Reconciler(world, spec.fleet, {
      scope,
      watchJobs,
      otherHosts,
      changedAt: spec.stamp.changedAt,
    });
    this.loop.publisher.listen((status) => this.#published(status));
    if (spec.rejected === undefined) this.#keepSpec();
    else this.loop.reject(spec.rejected);
    this.#specWatch = new SpecWatch(
      target.file,
      () => this.spec.stamp.text,
      () => this.#reload(),
    );
    this.#inboxWatcher = this.#watchInbox();
  }

  async handle(request: Request): Promise<void> {
    if (request.type === "yield") return void this.end("yielded");
    if (stampOf(this.target.file).text !== this.spec.stamp.text) this.#reload();
    if (request.type === "down") markDown(this.target.folder);
    if (request.type === "pass" || request.type === "start" || request.type === "restart")
      markUp(this.target.folder);
    await Promise.race([handleRequest(this.loop, request), this.ended]);
  }

  /** Jobs and workers live on. */
  async end(end: SessionEnd): Promise<void> {
    if (this.#ending) return this.ended.then(() => {});
    this.#ending = true;
    this.#stopTicker();
    this.#specWatch.close();
    this.#inboxWatcher?.close();
    this.finalStatus = this.loop.publisher.flush();
    this.loop.close();
    if (end === "down") forgetMemory(this.target.folder);
    this.#journal.flush();
    await closeAdapters(this.#adapters);
    this.lease.release();
    await this.#notifier.close();
    this.#resolveEnded(end);
  }

  #holdsLease(): boolean {
    const now = performance.now();
    if (now < this.#heldAt + LEASE_READ_LASTS_MS) return true;
    const held = this.lease.held();
    if (held) this.#heldAt = now;
    else setImmediate(() => void this.end("lost"));
    return held;
  }

  #published(status: FleetStatus): void {
    if (!status.settled) return;
    this.loop.roster.takeover = false;
    if (this.loop.wishes.down && isDown(status)) void this.end("down");
  }

  #serve(): boolean {
    if (this.#ending || !this.#holdsLease()) return false;
    serveInbox(this.target.folder, this.lease.holder.epoch, (request) => this.handle(request));
    return true;
  }

  #watchInbox(): FSWatcher | undefined {
    const folder = inboxFolder(this.target.folder);
    setImmediate(() => this.#serve());
    try {
      makePrivateFolder(folder);
    } catch {
      // The loop reports a state folder that cannot be written.
    }
    return watchPath(folder, () => this.#serve());
  }

  #reload(): void {
    if (!this.#ending) this.#specWatch.follow();
    const stamp = stampOf(this.target.file);
    try {
      const spec = readSpec(this.target.file, this.target.env);
      if (spec.fleet.name !== this.target.fleet)
        throw new UserError("Its fleet has changed. Change it back.");
      this.spec = spec;
    } catch (error) {
      const rejected = isUserError(error) ? error.message : `${this.target.file}: ${messageOf(error)}`;
      this.spec = { ...this.spec, stamp, rejected };
      this.loop.reject(rejected);
      return;
    }
    this.#journal.note({
      kind: "fleet",
      name: "",
      reason: "SpecApplied",
      message: "The edit is applied.",
      alert: false,
    });
    this.loop.apply(this.spec.fleet, Date.now());
    this.#keepSpec();
  }

  #keepSpec(): void {
    try {
      saveLastGood(this.target.folder, this.spec.fleet);
    } catch {
      // The loop reports a state folder that cannot be written.
    }
  }
}
