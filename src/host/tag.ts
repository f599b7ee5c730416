import { SECOND } from "../system/clock.ts";
import { sessionName } from "../tmux/names.ts";
import type { PaneMark, Sighting } from "./types.ts";

/** The session option that holds a tag, and makes the session a worker's. */
export const TAG_OPTION = "@reconcile";

/** Changes when the tag, the record or the pane's loop does: panes outlive an upgrade. */
const VERSION = "1";
const TAG = /^1 ([\w%-]+) ([\da-f]+) (\d+) ([\w-]+) (\d+)(?: |$)/;

/** What is fixed about one launch: a replica's stay in one pane, through any number of runs. */
export interface Tag {
  replica: string;
  launch: string;
  graceSeconds: number;
  mark: PaneMark;
  /** The pid of the pane's loop, which is also the id of its process session. */
  loop: number;
}

/** `value` is a running worker's pid, or an exited one's code. */
export interface RunState {
  runs: number;
  kind: "starting" | "running" | "exited";
  value: number;
}

export const STARTING: RunState = { runs: 0, kind: "starting", value: 0 };

/** Plain words, which tmux's formats, sh and awk all leave alone. `loop` may be a format for tmux to fill in. */
export function formatTag({ replica, launch, graceSeconds, mark }: Tag, loop: number | string): string {
  const packed = Buffer.from(JSON.stringify(mark)).toString("base64url");
  return [VERSION, sessionName(replica), launch, graceSeconds, packed, loop].join(" ");
}

/** Undefined for one that is damaged, or of another version. */
export function parseTag(text: string): Tag | undefined {
  const [, replica, launch = "", grace, packed = "", loop] = TAG.exec(text) ?? [];
  if (replica === undefined) return undefined;
  try {
    const mark: PaneMark = JSON.parse(Buffer.from(packed, "base64url").toString());
    return {
      replica: decodeURIComponent(replica),
      launch,
      graceSeconds: Number(grace),
      mark,
      loop: Number(loop),
    };
  } catch {
    return undefined;
  }
}

export function wholeSeconds(ms: number): number {
  return Math.ceil(ms / SECOND);
}

export function sightingOf(host: string, { launch, mark }: Tag, { runs, kind, value }: RunState): Sighting {
  if (kind === "starting") return { kind: "unknown", message: `Its pane on ${host} is still opening.` };
  const run = `${launch}.${runs}`;
  return kind === "running" ? { kind, host, run, mark, pid: value } : { kind, host, run, mark, code: value };
}
