import type { Host, Launch, Sighting, StopOnly } from "../host/types.ts";
import { SECOND } from "../system/clock.ts";
import {
  answers,
  type Copy,
  type HostAct,
  isOnRecord,
  type LoginNode,
  type LoginNodes,
} from "./login-nodes.ts";
import { Waits } from "./waits.ts";

/** How long a host that is well takes to notice what another has written for it. */
const HEARTBEAT_MS = 5 * SECOND;

const ABSENT: Sighting = { kind: "absent" };

/** One login node's view. Only its own panes wake it: of other hosts it learns by looking. */
export class HostConnection implements Host {
  readonly name: string;
  readonly #host: LoginNode;
  readonly #waits: Waits;
  readonly #seen = new Map<string, Sighting>();
  /** What `see` says of the replicas that are not in the snapshot. */
  #rest: Sighting = { kind: "unknown", message: "tmux has not been looked at yet" };
  #wake: ((replica: string) => void) | undefined;

  constructor(
    private readonly world: LoginNodes,
    name: string,
  ) {
    this.name = name;
    this.#host = world.host(name);
    this.#waits = new Waits(world.timeline.clock);
    world.timeline.hold();
    world.listeners.add(this.#onChange);
  }

  async refresh(): Promise<void> {
    const { timeline, copies, externals } = this.world;
    timeline.catchUp();
    const known = this.#blind ? [] : [...copies.keys(), ...externals.keys()];
    for (const replica of new Set([...this.#seen.keys(), ...known])) this.#look(replica);
    this.#rest = this.#blind ?? ABSENT;
  }

  see(replica: string): Sighting {
    return this.#seen.get(replica) ?? this.#rest;
  }

  replicas(): string[] {
    return [...this.#seen]
      .filter(([, { kind }]) => kind !== "absent" && kind !== "external")
      .map(([name]) => name);
  }

  /** Trusts its snapshot about other hosts, so a stale one doubles the worker. */
  async start(launch: Launch): Promise<void> {
    const { replica } = launch;
    this.#reach();
    const { kind } = this.see(replica);
    if (kind !== "absent")
      throw new Error(`Expected ${replica} to be absent before starting it, but it is ${kind}`);
    if (this.#ownPane(replica)) throw new Error(`duplicate session: ${launch.session}`);
    this.#record("start", replica);
    this.world.open(this.#host, launch);
  }

  async rerun(replica: string, graceMs: number): Promise<void> {
    this.#reach();
    const copy = this.#ownPane(replica);
    if (copy?.code === undefined)
      throw new Error(`Expected ${replica} to have exited in a pane on ${this.name}`);
    const { pid } = copy;
    this.#record("rerun", replica);
    if (!this.#terminate([copy])) await this.#sleep(graceMs);
    if (copy !== this.#ownPane(replica) || copy.pid !== pid)
      throw new Error(`The pane of ${replica} has changed`);
    this.world.signal(copy, "KILL");
    this.world.run(copy);
  }

  async stop(replica: string, graceMs: number, only?: StopOnly): Promise<void> {
    const { world } = this;
    this.#reach();
    this.#record("stop", replica);
    if (only === "external") {
      if (world.externals.get(replica) === this.#host) world.externals.delete(replica);
      this.#look(replica);
      return;
    }
    // A step without its pane is out of a host's reach; only `Slurm.endSteps` ends it.
    const copies = world
      .copiesOf(replica)
      .filter(({ host, hasPane, endStep }) => hasPane || (host === this.#host && endStep === undefined))
      .filter((copy) => copy.host === this.#host || (!only && isOnRecord(copy)));
    const inReach = () => copies.filter(({ host }) => host === this.#host || answers(host));
    if (!this.#terminate(inReach())) await this.#sleep(graceMs);
    for (const copy of inReach()) world.remove(copy);
    if (only) return;

    if (!isGone(world.sight(replica, this.#host))) await this.#sleep(graceMs + HEARTBEAT_MS);
    const left = this.#look(replica);
    if (!isGone(left)) throw new Error(`Expected ${replica} to stop, but it is still ${left.kind}`);
  }

  async disown(replica: string): Promise<void> {
    this.#reach();
    this.#record("disown", replica);
    for (const copy of this.world.copiesOf(replica)) {
      if (copy.host === this.#host || copy.unrecorded) continue;
      copy.disowned = true;
      this.world.timeline.after(HEARTBEAT_MS, () => this.world.retire(copy));
    }
    this.#look(replica);
  }

  lastWords(replica: string): string {
    return this.world.lastWords.get(replica) ?? "";
  }

  watch(wake: (replica: string) => void): void {
    if (!this.#waits.closed) this.#wake = wake;
  }

  async close(): Promise<void> {
    if (this.#waits.closed) return;
    this.#waits.close();
    this.#wake = undefined;
    this.world.listeners.delete(this.#onChange);
    this.world.timeline.release();
  }

  get #blind(): Extract<Sighting, { kind: "unknown" }> | undefined {
    const { condition, tmuxFails } = this.#host;
    return condition === "up" && !tmuxFails ? undefined : { kind: "unknown", message: "tmux did not answer" };
  }

  readonly #onChange = ({ host, replica }: Copy): void => {
    if (host === this.#host && !this.#blind) this.#look(replica);
  };

  #look(replica: string): Sighting {
    const before = this.see(replica);
    const now = this.#blind ?? this.world.sight(replica, this.#host);
    if (now.kind === "absent" && !this.world.copies.has(replica)) this.#seen.delete(replica);
    else this.#seen.set(replica, now);
    if (now.kind !== before.kind || runOf(now) !== runOf(before)) queueMicrotask(() => this.#wake?.(replica));
    return now;
  }

  #ownPane(replica: string): Copy | undefined {
    return this.world.copiesOf(replica).find((copy) => copy.host === this.#host && copy.hasPane);
  }

  /** Whether TERM was enough. */
  #terminate(copies: Copy[]): boolean {
    for (const copy of copies) this.world.signal(copy, "TERM");
    return !copies.some((copy) => copy.alive);
  }

  async #sleep(ms: number): Promise<void> {
    if (!(await this.#waits.sleep(ms))) throw new Error("The connection was closed");
    this.#reach();
  }

  #reach(): void {
    this.world.timeline.catchUp();
    if (this.#blind) throw new Error(this.#blind.message);
  }

  #record(kind: HostAct["kind"], replica: string): void {
    const alive = this.world.copiesOf(replica).some((copy) => copy.alive);
    this.world.acts.push({ kind, at: this.world.timeline.now(), replica, host: this.name, alive });
  }
}

function isGone({ kind }: Sighting): boolean {
  return kind === "absent" || kind === "external";
}

function runOf(sighting: Sighting): string | undefined {
  return "run" in sighting ? sighting.run : undefined;
}
