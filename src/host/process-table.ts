import { existsSync, readdirSync } from "node:fs";
import { forkCount, newestPid, readEnvironment, readStat } from "../system/proc.ts";
import { isAlive, type ProcessIdentity } from "../system/process-identity.ts";
import { MARKER } from "../tmux/launch-file.ts";

/** A process that ends during a scan may have left a child that the scan missed, so it is repeated. */
const SCAN_ROUNDS = 3;

/** Beyond this many new pids, listing /proc is quicker than trying each. */
const GLANCE_PIDS = 512;

/** After more forks than this the kernel's pids may have gone all the way round, so every process is read anew. */
const FORKS_WITHOUT_WRAP = 4096;

interface Entry extends ProcessIdentity {
  session: number;
  owner?: string;
  /** It is in its owner's pane's session. While it lives, that session's id cannot be a stranger's. */
  vouches?: boolean;
  /** Its environment could not be read yet. */
  unread?: boolean;
}

/**
 * Which processes belong to which replica: those that carry its marker, and those in its pane's session.
 * A scan reads only the processes that are new.
 */
export class ProcessTable {
  readonly #marker: RegExp;
  readonly #entries = new Map<number, Entry>();
  readonly #bySession = new Map<number, Set<Entry>>();
  readonly #byOwner = new Map<string, Set<Entry>>();
  /** The newest pid at the last scan, and at the last scan or glance. */
  #newest = 0;
  #glanced = 0;
  #hasUnread = false;
  #forks = -Infinity;

  constructor(scope: string) {
    this.#marker = new RegExp(`(?:^|\0)${MARKER}=${scope}/([\\w%-]+)/\\w+/(\\d+)`);
  }

  scan(): void {
    const forks = forkCount();
    const mayHaveWrapped = forks - this.#forks > FORKS_WITHOUT_WRAP;
    this.#forks = forks;
    let settled = this.#scanOnce(mayHaveWrapped);
    for (let round = 1; round < SCAN_ROUNDS && !settled; round++) settled = this.#scanOnce(false);
  }

  /**
   * True if `owner` surely has no process but `spared`. It tries only the pids given out since the last look,
   * so the usual restart costs the same however many processes the host has. False calls for a scan.
   */
  glance(owner: string, spared: number | undefined): boolean {
    for (const entry of this.#byOwner.get(owner) ?? []) {
      if (entry.pid !== spared && !isAlive(entry)) this.#remove(entry);
    }
    for (let round = 0; round < SCAN_ROUNDS; round++) {
      const newest = newestPid();
      if (this.#hasUnread || this.hasOthersThan(owner, spared)) return false;
      if (newest === this.#glanced) return true;
      if (newest < this.#glanced || newest - this.#glanced > GLANCE_PIDS) return false;
      for (let pid = this.#glanced + 1; pid <= newest; pid++) {
        const entry = existsSync(`/proc/${pid}`) ? this.#read(pid) : undefined;
        if (entry !== undefined) this.#spread(entry.session);
      }
      this.#glanced = newest;
    }
    return false;
  }

  /** Gives `owner` a pane's first process, and with it the rest of its session. */
  claim(owner: string, leader: ProcessIdentity): void {
    const known = this.#entries.get(leader.pid);
    const entry = known?.started === leader.started ? known : this.#read(leader.pid);
    if (entry?.started === leader.started && entry.session === entry.pid) this.#vouch(entry.session, owner);
  }

  owners(): string[] {
    return [...this.#byOwner.keys()];
  }

  /** Those that live at this moment. Never this process: a worker may run `reconcile`. */
  members(owner: string): ProcessIdentity[] {
    // A zombie stays in /proc, and so in the table, until its parent collects it.
    return [...(this.#byOwner.get(owner) ?? [])].filter(
      (entry) => entry.pid !== process.pid && isAlive(entry),
    );
  }

  /** As of the last scan, dead or alive. */
  hasOthersThan(owner: string, pid: number | undefined): boolean {
    return [...(this.#byOwner.get(owner) ?? [])].some((entry) => entry.pid !== pid);
  }

  #scanOnce(thorough: boolean): boolean {
    const pids = new Set(readdirSync("/proc").map(Number));
    pids.delete(Number.NaN);
    const [from, to] = [this.#newest, newestPid()];
    this.#newest = to;
    this.#glanced = to;
    this.#hasUnread = false;
    const givenOutSince = (pid: number) => (from <= to ? pid > from && pid <= to : pid > from || pid <= to);

    for (const entry of this.#entries.values()) {
      if (!pids.has(entry.pid)) this.#remove(entry);
      else if (!thorough && !entry.unread && !givenOutSince(entry.pid)) pids.delete(entry.pid);
    }
    let settled = true;
    const sessions = new Set<number>();
    for (const pid of pids) {
      const entry = this.#read(pid);
      if (entry === undefined) settled &&= !givenOutSince(pid);
      else sessions.add(entry.session);
    }
    for (const session of sessions) this.#spread(session);
    return settled;
  }

  #spread(session: number): void {
    const entries = [...(this.#bySession.get(session) ?? [])];
    const owner = entries.find((entry) => entry.vouches && isAlive(entry))?.owner;
    if (owner !== undefined) this.#vouch(session, owner);
  }

  #read(pid: number): Entry | undefined {
    const stat = readStat(pid);
    const known = this.#entries.get(pid);
    const same = known !== undefined && known.started === stat?.started;
    if (same && known.session === stat.session && !known.unread) return known;
    if (known !== undefined) this.#remove(known);
    if (stat === undefined) return undefined;

    const entry: Entry = { pid, started: stat.started, session: stat.session };
    this.#entries.set(pid, entry);
    addTo(this.#bySession, entry.session, entry);
    // Session 0 holds the kernel's threads.
    const environment = stat.session === 0 ? undefined : readEnvironment(pid);
    entry.unread = environment === "" && !same;
    this.#hasUnread ||= entry.unread;
    const [, marked, session] = this.#marker.exec(environment ?? "") ?? [];
    const owner = marked === undefined ? (same ? known.owner : undefined) : decodeURIComponent(marked);
    if (owner !== undefined) this.#give(entry, owner);
    entry.vouches =
      Number(session) === entry.session || (same && known.vouches && known.session === entry.session);
    return entry;
  }

  #vouch(session: number, owner: string): void {
    for (const entry of this.#bySession.get(session) ?? []) {
      if (entry.owner === undefined) this.#give(entry, owner);
      entry.vouches = entry.owner === owner;
    }
  }

  #give(entry: Entry, owner: string): void {
    entry.owner = owner;
    addTo(this.#byOwner, owner, entry);
  }

  #remove(entry: Entry): void {
    this.#entries.delete(entry.pid);
    removeFrom(this.#bySession, entry.session, entry);
    if (entry.owner !== undefined) removeFrom(this.#byOwner, entry.owner, entry);
  }
}

function addTo<Key>(index: Map<Key, Set<Entry>>, key: Key, entry: Entry): void {
  index.set(key, (index.get(key) ?? new Set<Entry>()).add(entry));
}

function removeFrom<Key>(index: Map<Key, Set<Entry>>, key: Key, entry: Entry): void {
  const entries = index.get(key);
  entries?.delete(entry);
  if (entries?.size === 0) index.delete(key);
}
