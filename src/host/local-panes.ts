import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../system/clock.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { signalProcess } from "../system/signal.ts";
import { makeRunFolder } from "../tmux/paths.ts";
import { killSession, tmuxFailure } from "../tmux/server.ts";
import { coalesce } from "./coalesce.ts";
import { Pane } from "./pane.ts";
import { Processes } from "./processes.ts";
import { isPulse, PULSE_SESSION, poke, preparePulse } from "./pulse.ts";
import type { Site } from "./site.ts";
import { parseTag, TAG_OPTION } from "./tag.ts";

/** After the last worker, how long a stop waits for the pulse to withdraw this host's records and end. */
const RETIRE_TIMEOUT_MS = 3 * SECOND;
const RETIRE_POLL_MS = 10;

const SESSION_FORMAT = ["pid", "session_id", "pane_pid", TAG_OPTION, "session_name"]
  .map((field) => `#{${field}}`)
  .join("|");

/** The workers on this host. tmux says which panes there are, and /proc what each is doing. */
export class LocalPanes {
  /** Why nothing can be said of any replica. */
  doubt: string | undefined = "tmux has not been asked yet.";
  /** Why a replica without a pane cannot be called absent. */
  foreign: string | undefined;
  /** Replicas that have processes, or a session, but no loop. */
  strays = new Set<string>();
  readonly processes: Processes;
  /** Enough to find a new pane, and cheaper than `look`. */
  readonly lookAtPanes = coalesce(() => this.#look());
  readonly #tellPulse = coalesce(() => this.#pokePulse());
  #panes = new Map<string, Pane>();
  #pulse: number | undefined;
  #scanWanted = false;

  constructor(
    private readonly site: Site,
    private readonly onLook: () => void,
  ) {
    this.processes = new Processes(site.scope);
  }

  look(): Promise<void> {
    this.#scanWanted = true;
    return this.lookAtPanes();
  }

  replicas(): string[] {
    return [...this.#panes.keys(), ...this.strays];
  }

  /** Its pane, while the loop in it lives. */
  pane(replica: string): Pane | undefined {
    const pane = this.#panes.get(replica);
    return pane?.started === undefined ? undefined : pane;
  }

  /** Reads one loop's state, without tmux. */
  read(replica: string): void {
    const pane = this.pane(replica);
    pane?.read();
    if (pane !== undefined && pane.started === undefined) this.strays.add(replica);
  }

  async rerun(replica: string, graceMs: number): Promise<void> {
    const pane = this.pane(replica);
    if (pane?.state.kind !== "exited")
      throw new UserError(`${replica} has no exited pane here to run again.`);
    const { runs } = pane.state;
    const isWaiting = () =>
      pane.read() && pane.started !== undefined && pane.state.runs === runs && !pane.closing;
    if (isWaiting()) await this.processes.end(replica, graceMs, pane.tag.loop, isWaiting);
    const released = isWaiting();
    if (released) pane.release(runs);
    const settled = released && (await pane.settle(runs));
    if (pane.started === undefined) await this.look();
    if (!settled || pane.started === undefined) {
      throw new UserError(`${replica} did not run again: its pane is closing, or is no longer waiting.`);
    }
  }

  async stop(replica: string, graceMs: number): Promise<void> {
    await this.look();
    if (this.doubt !== undefined) throw new UserError(`${replica} cannot be stopped. ${this.doubt}`);
    const pane = this.#panes.get(replica);
    if (pane === undefined && !this.strays.has(replica)) return;
    if (pane !== undefined) pane.closing = true;
    // The loop goes last, because its death hangs up on the worker, which would lose its grace.
    await this.processes.end(replica, graceMs, this.pane(replica)?.tag.loop);
    pane?.read();
    if (pane?.started !== undefined) signalProcess(pane.tag.loop, "SIGKILL");
    await this.processes.end(replica, 0);
    await this.look();
    // tmux can miss an exit, and someone attached may have opened another window.
    if (pane !== undefined && this.#panes.get(replica) === pane) {
      await killSession(this.site.server, pane.sessionId);
      await this.look();
    }
    await this.#tellPulse();
  }

  /** Without a pulse, the other hosts would take this one for dead. */
  async keepPulse(): Promise<void> {
    if (this.#panes.size === 0 || this.doubt !== undefined || isPulse(this.#pulse)) return;
    await this.look();
    if (this.#panes.size === 0 || this.#pulse !== undefined) return;
    await this.site.server.ask(preparePulse(this.site, makeRunFolder(this.site.fleet, this.site.env)));
  }

  async #pokePulse(): Promise<void> {
    const pulse = this.#pulse;
    poke(pulse);
    const deadline = performance.now() + RETIRE_TIMEOUT_MS;
    while (this.#panes.size === 0 && isPulse(pulse) && performance.now() < deadline)
      await sleep(RETIRE_POLL_MS);
  }

  async #look(): Promise<void> {
    const scanWanted = this.#scanWanted || this.doubt !== undefined;
    this.#scanWanted = false;
    try {
      const panes = await this.#list();
      await Promise.all([...panes.values()].map((pane) => pane.settle()));
      // Only a scan tells whether a pane that has gone left anything.
      const lost = [...this.#panes.keys()].some((replica) => !panes.has(replica));
      if (scanWanted || lost) this.processes.scan();
      for (const [replica, { tag, started }] of panes) {
        if (started !== undefined) this.processes.claim(replica, { pid: tag.loop, started });
      }
      this.#panes = panes;
      const paneless = [...panes.keys(), ...this.processes.owners()].filter((replica) => !this.pane(replica));
      this.strays = new Set(
        paneless.filter((name) => panes.has(name) || this.processes.members(name).length > 0),
      );
      this.doubt = undefined;
    } catch (error) {
      this.doubt = messageOf(error);
    }
    this.onLook();
  }

  async #list(): Promise<Map<string, Pane>> {
    const result = await this.site.server.ask(["list-sessions", "-F", SESSION_FORMAT]);
    if (result !== undefined && result.outcome !== "ok") throw tmuxFailure("list its sessions", result);
    const panes = new Map<string, Pane>();
    let pulse: number | undefined;
    let foreign: string | undefined;
    for (const line of result?.stdout.split("\n").filter((text) => text !== "") ?? []) {
      const [server, id = "", panePid, text = "", name] = line.split("|");
      if (name === undefined) throw new UserError(`tmux listed its sessions, but printed: ${line}`);
      if (name === PULSE_SESSION) pulse = Number(panePid);
      const tag = parseTag(text);
      if (tag !== undefined) {
        const known = this.#panes.get(tag.replica);
        panes.set(tag.replica, known?.tag.launch === tag.launch ? known : new Pane(tag, id, Number(server)));
      } else if (text !== "") {
        foreign = `The tmux session ${name} was made by another version of reconcile. Stop it with that version.`;
      }
    }
    this.#pulse = pulse;
    this.foreign = foreign;
    return panes;
  }
}
