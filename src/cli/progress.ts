import prettyMs from "pretty-ms";
import type { Row } from "../status/verdicts.ts";
import { SECOND } from "../system/clock.ts";
import { warn } from "./say.ts";

/** A wait shorter than this is not worth a word. */
const QUIET_MS = 700;

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** Says what a command waits for: one live line on a terminal, and elsewhere a line for each change. */
export class Progress {
  readonly #began = Date.now();
  #text = "";
  #frame = 0;

  show(text: string): void {
    const { stderr } = process;
    const elapsed = Date.now() - this.#began;
    if (elapsed < QUIET_MS || text === "") return;
    if (stderr.isTTY) {
      const time = prettyMs(elapsed - (elapsed % SECOND), { colonNotation: true });
      const line = `${FRAMES[this.#frame++ % FRAMES.length]} ${time} ${text}`;
      // A line that wrapped could not be drawn over, so a long one is printed whole once.
      if (line.length >= stderr.columns && text !== this.#text) stderr.write(`\r\x1b[K${text}\n`);
      stderr.write(`\r\x1b[K${line.length < stderr.columns ? line : line.slice(0, time.length + 2)}`);
    } else if (text !== this.#text) {
      warn(text);
    }
    this.#text = text;
  }

  /** Shows the first of the resources that are waited for. */
  waitingFor([first, ...others]: Row[]): void {
    const more = others.length > 0 ? ` (and ${others.length} more)` : "";
    this.show(first ? `${first.name}: ${first.waiting ?? first.message}${more}` : "");
  }

  end(): void {
    if (this.#text !== "" && process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  }
}
