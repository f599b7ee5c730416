import { isDeepStrictEqual } from "node:util";
import { UserError } from "../system/errors.ts";
import { ExternalSessions } from "./external.ts";
import { lastWordsIn } from "./last-words.ts";
import { LocalPanes } from "./local-panes.ts";
import { logFiles } from "./log-files.ts";
import { OtherHosts } from "./other-hosts.ts";
import { type HostOptions, type Site, siteOf } from "./site.ts";
import { Starter } from "./starter.ts";
import { sightingOf } from "./tag.ts";
import type { Host, Launch, Sighting, StopOnly } from "./types.ts";
import { Watcher } from "./watcher.ts";

const ABSENT: Sighting = { kind: "absent" };

export function createHost(options: HostOptions): Host {
  return new TmuxHost(siteOf(options));
}

class TmuxHost implements Host {
  readonly name: string;
  readonly #local: LocalPanes;
  readonly #others: OtherHosts;
  readonly #external: ExternalSessions;
  readonly #starter: Starter;
  readonly #starting = new Set<string>();
  /** The sighting that each replica was last woken for, unless that was `absent`. */
  readonly #told = new Map<string, Sighting>();
  readonly #wakes: ((replica: string) => void)[] = [];
  #watcher: Watcher | undefined;
  #refreshed: Promise<unknown> | undefined;

  constructor(private readonly site: Site) {
    this.name = site.hostname;
    this.#local = new LocalPanes(site, () => this.#tellAll());
    this.#others = new OtherHosts(site, () => this.#tellAll());
    this.#external = new ExternalSessions(site, () => this.#tellAll());
    this.#starter = new Starter(site, this.#local);
  }

  async refresh(): Promise<void> {
    this.#refreshed = Promise.all([this.#local.look(), this.#others.look(), this.#external.look()]);
    await this.#refreshed;
  }

  see(replica: string): Sighting {
    const local = this.#local;
    if (local.doubt !== undefined) return { kind: "unknown", message: local.doubt };
    const pane = local.pane(replica);
    if (pane !== undefined && !this.#others.disownedHere.has(pane.tag.launch)) {
      const own = sightingOf(this.name, pane.tag, pane.state);
      return "run" in own ? { ...own, ...this.#others.besides(pane.tag) } : own;
    }
    const elsewhere = this.#others.see(replica);
    if (elsewhere !== undefined) return elsewhere;
    const doubt = local.foreign ?? this.#others.doubt;
    if (doubt !== undefined) return { kind: "unknown", message: doubt };
    // A pane that is still opening has processes before it is listed.
    if (pane !== undefined || (local.strays.has(replica) && !this.#starting.has(replica)))
      return { kind: "stray" };
    return this.#external.see(replica) ?? ABSENT;
  }

  replicas(): string[] {
    return [...new Set([...this.#local.replicas(), ...this.#others.replicas()])];
  }

  async start(launch: Launch): Promise<void> {
    const { replica } = launch;
    // Another host may have started it since the last refresh.
    await (this.#refreshed === undefined
      ? this.refresh()
      : Promise.all([this.#refreshed, this.#others.look()]));
    if (this.#starting.has(replica)) throw new UserError(`${replica} is already being started.`);
    this.#expectAbsent(replica, "before it starts");
    this.#starting.add(replica);
    try {
      await this.#starter.start(launch);
    } finally {
      this.#starting.delete(replica);
      this.#tell(replica);
    }
  }

  async rerun(replica: string, graceMs: number): Promise<void> {
    const { kind } = this.see(replica);
    if (kind !== "exited") throw new UserError(`Expected ${replica} to have exited, but it is ${kind}.`);
    await this.#local.rerun(replica, graceMs).finally(() => this.#tell(replica));
  }

  async stop(replica: string, graceMs: number, only?: StopOnly): Promise<void> {
    if (only === "here") return this.#local.stop(replica, graceMs);
    const places = only === "external" ? [this.#external] : [this.#local, this.#others];
    const results = await Promise.allSettled(places.map((place) => place.stop(replica, graceMs)));
    for (const result of results) if (result.status === "rejected") throw result.reason;
    if (only || this.see(replica).kind !== "external") this.#expectAbsent(replica, "after it was stopped");
  }

  disown(replica: string): Promise<void> {
    return this.#others.disown(replica);
  }

  lastWords(replica: string): string {
    return lastWordsIn(logFiles(this.site.fleet, replica, this.site.env));
  }

  watch(wake: (replica: string) => void): void {
    // What has been seen so far is no news.
    if (this.#wakes.length === 0) this.#tellAll();
    this.#wakes.push(wake);
    this.#watcher ??= new Watcher(this.site, this.#local, this.#others, (replica) => this.#tell(replica));
  }

  async close(): Promise<void> {
    const watcher = this.#watcher;
    this.#watcher = undefined;
    this.#wakes.length = 0;
    await watcher?.close();
  }

  #expectAbsent(replica: string, when: string): void {
    const sighting = this.see(replica);
    if (sighting.kind === "absent") return;
    const where = "host" in sighting ? ` on ${sighting.host}` : "";
    const why = sighting.kind === "unknown" ? ` ${sighting.message}` : "";
    throw new UserError(
      `Expected ${replica} to be absent ${when}, but it is ${sighting.kind}${where}.${why}`,
    );
  }

  #tellAll(): void {
    const replicas = [...this.#told.keys(), ...this.replicas(), ...this.#external.replicas()];
    for (const replica of new Set(replicas)) this.#tell(replica);
  }

  #tell(replica: string): void {
    const sighting = this.see(replica);
    if (isDeepStrictEqual(sighting, this.#told.get(replica) ?? ABSENT)) return;
    if (sighting.kind === "absent") this.#told.delete(replica);
    else this.#told.set(replica, sighting);
    for (const wake of this.#wakes) wake(replica);
  }
}
