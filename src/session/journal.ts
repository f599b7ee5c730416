import type { Logger } from "pino";
import type { Journal, Note, Transition } from "../reconciler/world.ts";
import { appendBounded, eventFiles, type FleetEvent } from "../state/history.ts";
import type { Target } from "./locate.ts";
import type { Notifier } from "./notifier.ts";

/** Entries are written together this long after the first, which keeps the writing off a restart's path. */
const GATHER_MS = 10;

/** Sends what the loop does to the log, the history and the `notify` hook. */
export class FileJournal implements Journal {
  #waiting: { entry: Note | Transition; at: number }[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly target: Target,
    private readonly logger: Logger,
    private readonly notifier: Notifier,
  ) {}

  transition(entry: Transition): void {
    const ownState = entry.machine === entry.kind && entry.from !== entry.to;
    if (entry.message || ownState) this.note(entry);
    else this.logger.debug(entry, entry.reason);
  }

  note(entry: Note): void {
    this.#waiting.push({ entry, at: Date.now() });
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const events = this.#waiting.splice(0).map(({ entry, at }) => this.#eventOf(entry, at));
    if (events.length === 0) return;
    appendBounded(
      eventFiles(this.target.folder),
      events.map((event) => `${JSON.stringify(event)}\n`).join(""),
    );
    for (const event of events) {
      const { kind, name, from, to, reason, message, alert } = event;
      this.logger[alert ? "warn" : message ? "info" : "debug"](
        { kind, name, from, to, reason },
        message ?? reason,
      );
      if (alert) this.notifier.send(event);
    }
  }

  #eventOf(entry: Note & Partial<Transition>, at: number): FleetEvent {
    const { kind, name, machine, from, to, reason, message, alert } = entry;
    const { fleet } = this.target;
    const time = new Date(at).toISOString();
    return {
      time,
      fleet,
      kind,
      name: name || fleet,
      machine,
      from,
      to,
      reason,
      message: message || undefined,
      alert,
    };
  }
}
