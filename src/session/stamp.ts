import { statSync } from "node:fs";

/** Tells whether a file has changed, and when it last did. */
export interface Stamp {
  text: string;
  changedAt: number;
}

export function stampOf(file: string): Stamp {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file);
    return { text: `${ino} ${size} ${mtimeMs} ${ctimeMs}`, changedAt: Math.min(mtimeMs, Date.now()) };
  } catch {
    // Reading the file then names the cause.
    return { text: "unreadable", changedAt: Date.now() };
  }
}
