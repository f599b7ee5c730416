import type { Host, PaneMark } from "../host/types.ts";
import type { Clock } from "../system/clock.ts";
import { HostConnection } from "./host-connection.ts";
import { type Copy, type HostAct, LoginNodes, type Placement } from "./login-nodes.ts";
import { Timeline } from "./timeline.ts";

/** One run of a worker, for as long as it or any child of it lives. */
export interface LiveProcess {
  replica: string;
  host: string;
  /** The rest is missing for an external session. */
  pid?: number;
  mark?: PaneMark;
  /** Its host is frozen: it does nothing now, and runs on after a thaw. */
  frozen?: boolean;
  disowned?: boolean;
  forgotten?: boolean;
  /** The worker has exited or lost its pane, and something of it is left. */
  stray?: boolean;
}

/** One fleet's login nodes in memory: `connect` for the loop, controls, and a ledger of the truth. */
export class SimulatedHosts {
  readonly #world: LoginNodes;

  /** With a `placement`, a worker whose mark names a job is a step of that job. */
  constructor(clock: Clock, placement?: Placement) {
    this.#world = new LoginNodes(placement?.cluster.timeline ?? new Timeline(clock), placement);
  }

  connect(hostName: string): Host {
    return new HostConnection(this.#current, hostName);
  }

  // The ledger

  /** Of one replica, or of all. */
  processes(replica?: string): LiveProcess[] {
    const world = this.#current;
    const copies = replica === undefined ? [...world.copies.values()].flat() : world.copiesOf(replica);
    const externals = [...world.externals].filter(([name]) => name === (replica ?? name));
    return [
      ...copies.filter((copy) => copy.alive).map(processOf),
      ...externals.map(([name, host]) => ({ replica: name, host: host.name })),
    ];
  }

  /** How many panes it has, with those whose worker has exited. */
  panes(replica: string): number {
    return this.#current.copiesOf(replica).filter(({ hasPane }) => hasPane).length;
  }

  get acts(): readonly HostAct[] {
    return this.#current.acts;
  }

  // Workers

  exit(replica: string, code: number, { leaveChildren = false, lastWords = "", on = "" } = {}): void {
    const world = this.#current;
    world.lastWords.set(replica, lastWords);
    const copies = world.copiesOf(replica).filter(({ host }) => on === "" || host.name === on);
    for (const copy of copies) world.exit(copy, code, leaveChildren);
  }

  /** Every run from now on exits at once with that code; `false` mends it. */
  crashOnStart(replica: string, code: number | false = 1, lastWords = ""): void {
    const { crashCodes } = this.#current;
    this.#current.lastWords.set(replica, lastWords);
    if (code === false) crashCodes.delete(replica);
    else crashCodes.set(replica, code);
  }

  ignoreTerm(replica: string, on = true): void {
    if (on) this.#current.ignoringTerm.add(replica);
    else this.#current.ignoringTerm.delete(replica);
  }

  killPane(replica: string, { leaveStrays = false } = {}): void {
    for (const copy of this.#current.copiesOf(replica)) this.#closePane(copy, leaveStrays);
  }

  addExternal(replica: string, hostName: string): void {
    this.#current.externals.set(replica, this.#current.host(hostName));
  }

  removeExternal(replica: string): void {
    this.#current.externals.delete(replica);
  }

  // Hosts

  killServer(hostName: string, { leaveStrays = false } = {}): void {
    for (const copy of this.#quieten(hostName)) this.#closePane(copy, leaveStrays);
  }

  /** Its processes die with it, but its workers' steps run on in their jobs. */
  loseHost(hostName: string): void {
    const world = this.#current;
    world.host(hostName).condition = "lost";
    for (const copy of this.#quieten(hostName)) this.#closePane(copy, copy.endStep !== undefined);
    for (const [replica, host] of world.externals)
      if (host.name === hostName) world.externals.delete(replica);
  }

  freezeHost(hostName: string): void {
    const host = this.#current.host(hostName);
    if (host.condition === "up") host.condition = "frozen";
    this.#quieten(hostName);
  }

  /** A lost host comes back empty. A frozen one carries on, and stops the copies that were disowned. */
  restoreHost(hostName: string): void {
    const world = this.#current;
    const host = world.host(hostName);
    const copies = world.copiesOn(host);
    host.condition = "up";
    if (copies.some((copy) => copy.hasPane)) host.quietSince = undefined;
    for (const copy of copies) {
      if (copy.disowned) world.retire(copy);
      world.beatFor(copy);
      world.changed(copy);
    }
  }

  /** The state folder is deleted, with the hosts' records and the notes that they left for each other. */
  loseRecords(): void {
    const world = this.#current;
    for (const copy of [...world.copies.values()].flat()) {
      copy.forgotten ||= copy.disowned;
      copy.disowned = false;
      copy.unrecorded = true;
      world.beatFor(copy);
    }
  }

  /** Its workers run on, but every look there is `unknown` and every effect throws. */
  failTmux(hostName: string, on = true): void {
    this.#current.host(hostName).tmuxFails = on;
  }

  get #current(): LoginNodes {
    this.#world.timeline.catchUp();
    return this.#world;
  }

  #quieten(hostName: string): Copy[] {
    const world = this.#current;
    const host = world.host(hostName);
    host.quietSince ??= world.timeline.now();
    return world.copiesOn(host);
  }

  #closePane(copy: Copy, leaveStrays: boolean): void {
    copy.hasPane = false;
    if (leaveStrays) this.#world.beatFor(copy);
    else this.#world.signal(copy, "KILL");
    this.#world.changed(copy);
  }
}

function processOf(copy: Copy): LiveProcess {
  const { replica, host, pid, launch, disowned, forgotten, hasPane, code, endStep } = copy;
  const frozen = host.condition === "frozen" && endStep === undefined;
  const stray = !hasPane || code !== undefined;
  return { replica, host: host.name, pid, mark: launch.mark, frozen, disowned, forgotten, stray };
}
