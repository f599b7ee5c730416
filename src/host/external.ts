import { messageOf } from "../system/errors.ts";
import { identify } from "../system/process-identity.ts";
import { defaultServer, killSession, type Server, tmuxFailure } from "../tmux/server.ts";
import { coalesce } from "./coalesce.ts";
import { Processes } from "./processes.ts";
import type { Site } from "./site.ts";
import type { Sighting } from "./types.ts";

const PANE = /^(\$\d+) (\d+) ([01]) cursor-worker-(.+)$/gm;

/** Cursor workers that the user started by hand, on their default tmux server. */
export class ExternalSessions {
  readonly look = coalesce(() => this.#look());
  readonly #server: Server;
  #sessions = new Map<string, { id: string; pids: number[] }>();
  #wanted = new Set<string>();
  #doubt: string | undefined;

  constructor(
    private readonly site: Site,
    private readonly onLook: () => void,
  ) {
    this.#server = defaultServer(site.env);
  }

  replicas(): string[] {
    return [...this.#wanted];
  }

  see(replica: string): Sighting | undefined {
    if (!this.#wanted.has(replica)) return undefined;
    if (this.#doubt !== undefined) return { kind: "unknown", message: this.#doubt };
    return this.#sessions.has(replica) ? { kind: "external" } : undefined;
  }

  async stop(replica: string, graceMs: number): Promise<void> {
    await this.look();
    const session = this.#sessions.get(replica);
    if (session === undefined || this.see(replica)?.kind !== "external") return;
    const leaders = session.pids.flatMap((pid) => identify(pid) ?? []);
    // A table of its own, in which only this session's processes have an owner.
    const processes = new Processes("external");
    processes.scan();
    for (const leader of leaders) processes.claim(replica, leader);
    await processes.end(replica, graceMs);
    await killSession(this.#server, session.id);
    await this.look();
  }

  async #look(): Promise<void> {
    try {
      const wanted = new Set(this.site.cursorReplicas());
      const listing = wanted.size === 0 ? "" : await this.#list().finally(() => (this.#wanted = wanted));
      this.#wanted = wanted;
      this.#sessions = new Map();
      for (const [, id = "", pid, dead, replica = ""] of listing.matchAll(PANE)) {
        const pids = this.#sessions.get(replica)?.pids ?? [];
        this.#sessions.set(replica, { id, pids: dead === "1" ? pids : [...pids, Number(pid)] });
      }
      this.#doubt = undefined;
    } catch (error) {
      this.#doubt = messageOf(error);
    }
    this.onLook();
  }

  async #list(): Promise<string> {
    const format = "#{session_id} #{pane_pid} #{pane_dead} #{session_name}";
    const result = await this.#server.ask(["list-panes", "-a", "-F", format]);
    if (result === undefined || /no current target|no sessions/.test(result.stderr)) return "";
    if (result.outcome !== "ok") throw tmuxFailure("list the sessions of your default server", result);
    return result.stdout;
  }
}
