import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { messageOf, UserError } from "../system/errors.ts";
import { bootId } from "../system/proc.ts";
import { defineLaunch } from "../tmux/launch-file.ts";
import { runFolderPath } from "../tmux/paths.ts";
import { coalesce } from "./coalesce.ts";
import type { LocalPanes } from "./local-panes.ts";
import { type Opening, openPanes, tidyUp } from "./open-panes.ts";
import { formatRecord, publishRecords, withdrawRecords } from "./records.ts";
import type { Site } from "./site.ts";
import { STARTING, wholeSeconds } from "./tag.ts";
import type { Launch } from "./types.ts";

/** Panes for one tmux call, which answers nobody else meanwhile and has a time limit. */
const BATCH_SIZE = 250;

/** Starts workers. Those that are asked for together are opened together. */
export class Starter {
  readonly #queue: Opening[] = [];
  readonly #failures = new WeakMap<Opening, string>();
  readonly #drain = coalesce(async () => {
    const openings = this.#queue.splice(0);
    while (openings.length > 0) await this.#open(openings.splice(0, BATCH_SIZE));
  });

  constructor(
    private readonly site: Site,
    private readonly local: LocalPanes,
  ) {}

  async start(launch: Launch): Promise<void> {
    const { replica, mark, session, stopGraceMs } = launch;
    const opening: Opening = {
      tag: { replica, launch: newId(), graceSeconds: wholeSeconds(stopGraceMs), mark, loop: 0 },
      session,
      program: defineLaunch(launch),
      // The terminal changes line ends, so each line of a secret is a secret.
      secrets: launch.secrets.flatMap((secret) => secret.split(/[\r\n]/)).filter((line) => line !== ""),
    };
    this.#queue.push(opening);
    await this.#drain();
    const failure = this.#failures.get(opening);
    if (failure !== undefined) throw new UserError(`${replica} did not start. ${failure}`);
  }

  async #open(openings: Opening[]): Promise<void> {
    const { fleet, env, hostsFolder, hostname } = this.site;
    const id = newId();
    // Other hosts hear of a worker before it exists, so that a crash just here doubles nothing.
    const intent = join(hostsFolder, hostname, `starting.${id}.${process.pid}`);
    const intended = openings.map(({ tag }) => formatRecord({ tag, state: STARTING }, "-"));
    await publishRecords(intent, intended);
    const complaint = await openPanes(this.site, openings).catch(messageOf);
    await this.local.lookAtPanes();

    const boot = bootId();
    // After an unclear result the panes may be there, which the pulse will find out.
    const records = this.local.doubt === undefined ? [] : intended;
    for (const opening of openings) {
      const pane = this.local.pane(opening.tag.replica);
      const opened = pane?.tag.launch === opening.tag.launch && pane.state.runs > 0;
      tidyUp(runFolderPath(fleet, env), opening.tag, opened);
      if (opened) records.push(formatRecord(pane, `${boot}:${pane.started}`));
      else this.#failures.set(opening, this.local.doubt ?? complaint ?? "Its pane closed at once.");
    }
    if (records.length > 0) await publishRecords(join(hostsFolder, hostname, `started.${id}`), records);
    await withdrawRecords(intent);
  }
}

function newId(): string {
  return randomBytes(8).toString("hex");
}
