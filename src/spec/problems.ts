import { MAX_PROBLEMS_SHOWN } from "./limits.ts";
import { quote, refuse } from "./refuse.ts";

export type Path = readonly PropertyKey[];

/** Finding the nearest of thousands of names is slow, so a message may be left unmade until it is shown. */
export type Message = string | (() => string);

/** Records a problem with the value at `path`, or with its key. A message gives the cause, then the remedy. */
export type Report = (path: Path, message: Message, part?: "key") => void;

export interface Problem {
  /** Into the file's text. */
  offset: number;
  path?: Path;
  message: Message;
}

export function within(report: Report, ...prefix: PropertyKey[]): Report {
  return (path, message, part) => report([...prefix, ...path], message, part);
}

/** Throws the problems as one error, a line each, in the order of the file. */
export function refuseAll(problems: readonly Problem[], text: string, file: string): never {
  const lines = problems
    .toSorted((a, b) => a.offset - b.offset)
    .slice(0, MAX_PROBLEMS_SHOWN)
    .map(({ offset, path = [], message }) => {
      const subject = path.length > 0 ? `${label(path)}: ` : "";
      return `${file}:${position(text, offset)}: ${subject}${wording(message)}`;
    });
  const hidden = problems.length - lines.length;
  if (hidden > 0) lines.push(`${file}: and ${hidden} more.`);
  return refuse(lines.join("\n"));
}

export function wording(message: Message): string {
  return typeof message === "string" ? message : message();
}

export function position(text: string, offset: number): string {
  const lines = text.slice(0, offset).split("\n");
  return `${lines.length}:${(lines.at(-1) ?? "").length + 1}`;
}

/** It stops at `env`, because a stray comma turns part of a secret into a key. */
function label(path: Path): string {
  return (path[0] === "workers" && path[2] === "env" ? path.slice(0, 3) : path)
    .map((key) => {
      if (typeof key === "number") return `[${key}]`;
      return /^[\w-]{1,80}$/.test(String(key)) ? `.${String(key)}` : `.${quote(String(key))}`;
    })
    .join("")
    .slice(1);
}
