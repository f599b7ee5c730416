import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";

/** Enough to explain an exit, and little enough for a status line's message. */
const LAST_LINES = 5;
const TAIL_BYTES = 2048;

/** The end of a replica's logs, as plain text. Secrets never reached them. */
export function lastWordsIn(files: readonly string[]): string {
  const tail = files.reduceRight((later, file) => tailOf(file, TAIL_BYTES - later.length) + later, "");
  return stripVTControlCharacters(tail)
    .split(/[\r\n]+/)
    .map((line) => line.replaceAll(/\p{Cc}/gu, " ").trimEnd())
    .filter((line) => line !== "")
    .slice(-LAST_LINES)
    .join("\n");
}

function tailOf(file: string, bytes: number): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    const buffer = Buffer.alloc(bytes);
    const start = Math.max(0, fstatSync(descriptor).size - bytes);
    return buffer.toString("utf8", 0, readSync(descriptor, buffer, 0, bytes, start));
  } catch {
    // An exit is handled with or without its explanation.
    return "";
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
