import { locate } from "../../session/locate.ts";
import { eventFiles, type FleetEvent } from "../../state/history.ts";
import { eventLine, parseLine } from "../../view/log-lines.ts";
import { screenOf } from "../../view/screen.ts";
import { Tail } from "../../view/tail.ts";
import type { Run } from "../define.ts";
import { followTails, lineCount } from "../print-tails.ts";
import { print, warn } from "../say.ts";

interface Options {
  json?: boolean;
  follow?: boolean;
  alerts?: boolean;
  tail?: string;
}

/** Without `-n`, a terminal gets this many, and a pipe all. */
const ON_TERMINAL = 40;

export const run: Run<Options> = async (context, options, [name]) => {
  const { json, follow, alerts } = options;
  const fallback = process.stdout.isTTY && !json ? ON_TERMINAL : Infinity;
  const count = options.tail === undefined ? fallback : lineCount(options.tail);
  const target = await locate(context);
  const screen = screenOf(target.env);
  const eventIn = (line: string) => {
    const event = parseLine<FleetEvent>(line) as FleetEvent;
    const wanted = typeof event.name === "string" && isAbout(event, name) && (event.alert || !alerts);
    return wanted ? event : undefined;
  };
  const format = (line: string) => {
    const event = eventIn(line);
    return event && (json ? line : eventLine(event, screen));
  };

  // The history is bounded, so it can be read whole and then filtered.
  const tail = new Tail(eventFiles(target.folder), Infinity);
  const past = [...tail.read()].flat().filter(eventIn);
  const shown = past.slice(Math.max(past.length - count, 0));
  if (options.tail === undefined && shown.length < past.length)
    warn(`The last ${count} of ${past.length} events; \`-n all\` shows all.`);
  if (shown.length > 0) print(shown.map(format).join("\n"));
  if (past.length === 0 && !json)
    warn(`No ${alerts ? "alerts" : "events"}${name ? ` for ${name}` : ""} yet.`);
  const sources = [{ tail, format }];
  if (follow) await followTails(() => sources);
};

function isAbout({ name, kind }: FleetEvent, typed: string | undefined): boolean {
  if (typed === undefined || typed === name) return true;
  return kind === "worker" && (name.replace(/-\d+$/, "") === typed || `${name}-1` === typed);
}
