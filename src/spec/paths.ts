import { join, resolve } from "node:path";
import type { Path, Report } from "./problems.ts";
import type { Argv } from "./types.ts";

/** What the paths in a spec are measured from. */
export interface Origin {
  folder: string;
  home: string;
}

export function absolutePath(path: string, origin: Origin): string {
  return resolve(origin.folder, expandHome(path, origin));
}

/** Like `absolutePath`, but refuses what a shell would expand and we would take as a folder's name. */
export function writtenPath(
  path: string | undefined,
  origin: Origin,
  report: Report,
  at: Path,
): string | undefined {
  if (path === undefined) return undefined;
  if (/^~[^/]/.test(path)) report(at, "Only ~ and ~/ expand, not another user's home. Write the full path.");
  if (/(^|\/)\$([A-Z_]+|\{\w+\})(\/|$)/.test(path)) {
    report(at, "Variables do not expand in a path. Write it out, with ~ for your home.");
  }
  return absolutePath(path, origin);
}

export function expandProgram([program, ...rest]: Argv, origin: Origin): Argv {
  return [expandHome(program, origin), ...rest];
}

/** A bare name is left for PATH to find. */
export function absoluteProgram([program, ...rest]: Argv, origin: Origin): Argv {
  return [program.includes("/") ? absolutePath(program, origin) : program, ...rest];
}

/** git's own rule: a colon before any slash makes it a URL or `host:path`. */
export function isRemote(url: string): boolean {
  return /^[^/]*:/.test(url);
}

function expandHome(path: string, { home }: Origin): string {
  return path === "~" || path.startsWith("~/") ? join(home, path.slice(1)) : path;
}
