import { stripVTControlCharacters } from "node:util";
import type { FleetEvent } from "../state/history.ts";
import { paint, type Screen } from "./screen.ts";
import { paragraph, plain } from "./text.ts";
import { stamp } from "./time.ts";

// oxlint-disable-next-line no-control-regex
const COLOUR_CODE = /(\x1b\[[\d;]*m)/;

/** Longer names push their line to the right, so that a stream needs no look ahead. */
const NAME_WIDTH = 12;

/** A line of a worker's terminal as it was last drawn. Of its codes only colours are kept. */
export function workerLine(line: string, { colour }: Screen): string {
  const drawn = line.split("\r").findLast((part) => stripVTControlCharacters(part) !== "") ?? "";
  const clean = (text: string) => stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\t]/gu, "");
  if (!colour || !COLOUR_CODE.test(drawn)) return clean(drawn);
  const parts = drawn.split(COLOUR_CODE).map((part, index) => (index % 2 === 1 ? part : clean(part)));
  return `${parts.join("")}\x1b[0m`;
}

export function watcherLine(line: string, screen: Screen): string {
  const { time, level, name = "", msg } = parseLine<Record<"time" | "level" | "name" | "msg", string>>(line);
  if (time === undefined || msg === undefined) return plain(line);
  return entry(screen, time, name, msg, level === "warn" || level === "error");
}

export function eventLine(event: FleetEvent, screen: Screen): string {
  const { time, name, kind, machine, from, to, reason, message, alert } = event;
  const moved = machine === kind && from !== to;
  const what = moved ? `${from} ${screen.unicode ? "→" : "->"} ${to} (${reason})` : reason;
  return entry(screen, time, name, message ? `${what}: ${message}` : what, alert);
}

/** Empty for a line that a crash or a full disk has cut short. */
export function parseLine<T>(line: string): Partial<T> {
  try {
    return (JSON.parse(line) as Partial<T> | null) ?? {};
  } catch {
    return {};
  }
}

function entry(screen: Screen, time: string, name: string, text: string, alert: boolean): string {
  const when = stamp(Date.parse(time));
  const lead = `${when} ${alert ? "!" : " "} ${plain(name).padEnd(NAME_WIDTH)}  `;
  const lines = paragraph(lead, plain(text), screen.width).join("\n");
  return paint(screen, "dim", when) + paint(screen, alert ? "yellow" : undefined, lines.slice(when.length));
}
