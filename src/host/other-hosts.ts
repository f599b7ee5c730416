import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UserError } from "../system/errors.ts";
import { coalesce } from "./coalesce.ts";
import { type Copy, readHosts } from "./read-hosts.ts";
import { leaveNote } from "./records.ts";
import type { Site } from "./site.ts";
import { sightingOf, type Tag, wholeSeconds } from "./tag.ts";
import { withinTimeLimit } from "./time-limit.ts";
import type { OtherCopies, Sighting } from "./types.ts";

/** Looks in each beat, while another host is carrying out a stop. */
const LOOKS_PER_BEAT = 10;

/** The workers on other login nodes, as their records tell. */
export class OtherHosts {
  /** Why a replica without a record cannot be called absent. */
  doubt: string | undefined;
  disownedHere = new Set<string>();
  readonly look = coalesce(() => this.#look());
  readonly #lookSoon = coalesce(() => sleep(this.site.beatMs / LOOKS_PER_BEAT).then(this.look));
  #copies = new Map<string, Copy[]>();

  constructor(
    private readonly site: Site,
    private readonly onLook: () => void,
  ) {}

  replicas(): string[] {
    return [...this.#copies.keys()];
  }

  see(replica: string): Sighting | undefined {
    const copies = this.#copiesOf(replica);
    const copy = copies.findLast(({ silent }) => !silent) ?? copies[0];
    if (copy === undefined) return undefined;
    return copy.silent ? { kind: "silent", host: copy.host } : sightingOf(copy.host, copy.tag, copy.state);
  }

  /** The hosts that have another launch of the same replica. */
  besides({ replica, launch }: Tag): OtherCopies {
    const found: OtherCopies = {};
    for (const { tag, silent, state, host } of this.#copiesOf(replica)) {
      if (tag.launch === launch || silent) continue;
      if (state.kind === "running") found.twinOn = host;
      if (state.kind === "exited") found.remainsOn = host;
    }
    return found;
  }

  async stop(replica: string, graceMs: number): Promise<void> {
    await this.look();
    const deadline = performance.now() + graceMs + this.site.silentMs + 2 * this.site.beatMs;
    for (const { host, tag } of this.#copiesOf(replica)) {
      await leaveNote(join(this.site.hostsFolder, host), "stop", tag.launch, wholeSeconds(graceMs));
    }
    for (let [copy] = this.#copiesOf(replica); copy !== undefined; [copy] = this.#copiesOf(replica)) {
      if (copy.silent || performance.now() > deadline) {
        throw new UserError(
          `${replica} is on ${copy.host}, which does not answer. It will stop there if that host comes back.`,
        );
      }
      await this.#lookSoon();
    }
  }

  async disown(replica: string): Promise<void> {
    await this.look();
    for (const { host, tag } of this.#copiesOf(replica)) {
      await leaveNote(join(this.site.hostsFolder, host), "disown", tag.launch);
    }
    await this.look();
  }

  #copiesOf(replica: string): Copy[] {
    return this.#copies.get(replica) ?? [];
  }

  async #look(): Promise<void> {
    try {
      const { copies, disownedHere, doubt } = await withinTimeLimit(readHosts(this.site));
      this.#copies = new Map();
      for (const copy of copies)
        this.#copies.set(copy.tag.replica, [...this.#copiesOf(copy.tag.replica), copy]);
      this.disownedHere = disownedHere;
      this.doubt = doubt;
    } catch (error) {
      this.doubt = `The other hosts' records cannot be read: ${messageOf(error)}`;
    }
    this.onLook();
  }
}
