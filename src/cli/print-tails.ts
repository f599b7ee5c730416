import { setTimeout as sleep, setImmediate as turn } from "node:timers/promises";
import { SECOND } from "../system/clock.ts";
import { EXIT, UserError } from "../system/errors.ts";
import type { Tail } from "../view/tail.ts";
import { flushOutput, print } from "./say.ts";

export interface Source {
  tail: Tail;
  /** Undefined leaves the line out. */
  format: (line: string) => string | undefined;
}

/** inotify misses other hosts' writes, so logs are polled: this often, and more rarely where there are many. */
const POLL_MS = 100;
const POLL_MS_PER_LOG = 3;

/** A line without its newline, such as a prompt, is shown once nothing has been added for this long. */
const UNFINISHED_MS = SECOND;

/** Prints what the sources hold now. Resolves with whether there was anything. */
export async function printTails(sources: Source[], { whole = true } = {}): Promise<boolean> {
  let any = false;
  for (const source of sources) {
    any = (await drain(source)) || any;
    if (whole) any = show(source, source.tail.rest()) || any;
  }
  return any;
}

/** Prints what is added, without end. `sources` is asked each time, since replicas come and go. */
export async function followTails(sources: () => Source[]): Promise<never> {
  const heardAt = new Map<Source, number>();
  for (;;) {
    const current = sources();
    for (const source of current) {
      if ((await drain(source)) || !heardAt.has(source)) heardAt.set(source, Date.now());
      else if (Date.now() - (heardAt.get(source) ?? 0) > UNFINISHED_MS) show(source, source.tail.rest());
    }
    await sleep(POLL_MS + current.length * POLL_MS_PER_LOG);
  }
}

/** `-n`. */
export function lineCount(typed: string): number {
  if (typed === "all") return Infinity;
  if (/^\d+$/.test(typed)) return Number(typed);
  throw new UserError(`-n: expected a number of lines or "all", but got "${typed}".`, EXIT.usage);
}

async function drain(source: Source): Promise<boolean> {
  let any = false;
  for (const lines of source.tail.read()) {
    any = true;
    show(source, lines);
    // Lets a reader that has gone be noticed, and a slow one catch up.
    await (process.stdout.writableNeedDrain ? flushOutput() : turn());
  }
  return any;
}

function show({ format }: Source, lines: string[]): boolean {
  const shown = lines.flatMap((line) => format(line) ?? []);
  if (shown.length > 0) print(shown.join("\n"));
  return shown.length > 0;
}
