import { setTimeout as sleep } from "node:timers/promises";
import { onInterrupt } from "../session/signals.ts";
import { print } from "./say.ts";

const REDRAW_MS = 500;

/** For a terminal that does not tell its size. */
const USUAL_ROWS = 24;

/** The other screen, with no cursor and no wrapping; and back. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?25h\x1b[?1049l";

export interface Frame {
  text: string;
  /** Differs when there is news, as against the clock moving. */
  gist: string;
}

/** Until Ctrl-C, draws each frame over the last, or where `inPlace` is false prints those that bring news. */
export async function showLive(next: () => Promise<Frame>, inPlace: boolean): Promise<never> {
  const { stdout } = process;
  onInterrupt(() => process.exit(0));
  let frame = await next();
  if (inPlace) {
    stdout.write(ENTER);
    // An error's message must land on the screen that stays.
    const leave = () => stdout.write(LEAVE);
    process.once("exit", leave);
    try {
      for (; ; frame = await next()) {
        stdout.write(
          `\x1b[H${fit(frame.text, stdout.rows || USUAL_ROWS)
            .map((line) => `\x1b[K${line}`)
            .join("\n")}`,
        );
        await sleep(REDRAW_MS);
      }
    } finally {
      process.off("exit", leave);
      leave();
    }
  }
  for (let shown: string | undefined; ; frame = await next()) {
    if (frame.gist !== shown) print(frame.text);
    shown = frame.gist;
    await sleep(REDRAW_MS);
  }
}

/** Exactly `rows` lines, so that nothing of a longer frame is left. */
function fit(text: string, rows: number): string[] {
  const lines = text.split("\n");
  if (lines.length > rows) return [...lines.slice(0, rows - 1), `and ${lines.length - rows + 1} more lines`];
  return [...lines, ...Array<string>(rows - lines.length).fill("")];
}
