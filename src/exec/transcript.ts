const NEWLINE = 10;

const CANCEL_NOTICE = "error: *** STEP ";

/** Slurm says little. More than this is a command's own output, after a mark was lost. */
const MOST_HELD_BYTES = 64 * 1024;

/**
 * Reads srun's stderr, which carries three things: the marks of on-node.bash, the command's stderr between them,
 * and what Slurm says before and after.
 */
export class Transcript {
  /** Starts with a byte that text does not hold, so that output is seldom held back as the start of a mark. */
  readonly mark = `\x1e${process.pid}.${Date.now()}`;
  /** Set once the command has begun. */
  stepId: string | undefined;
  /** Set once it has ended. `signalled`: the whole step got a signal, as it does when its job ends. */
  end: { code: number; signalled: boolean } | undefined;
  /** Slurm has announced that it ends the step. The command may be gone before the signal reaches its shell. */
  cancelled = false;
  /** What was said while the command did not run. */
  aside = "";

  #held: Buffer = Buffer.alloc(0);

  /** Returns the part that is the command's stderr, byte for byte. */
  read(chunk: Buffer): Buffer {
    let rest = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    const output: Buffer[] = [];
    this.cancelled ||= rest.includes(CANCEL_NOTICE);
    for (;;) {
      const at = rest.indexOf(this.mark);
      const clear = at >= 0 ? at : this.#startOfUnfinishedMark(rest);
      this.#route(rest.subarray(0, clear), output);
      const lineEnd = at >= 0 ? rest.indexOf(NEWLINE, at) : -1;
      if (lineEnd < 0) {
        this.#held = rest.subarray(clear);
        return Buffer.concat(output);
      }
      this.#note(rest.toString("utf8", at, lineEnd).split(" "));
      rest = rest.subarray(lineEnd + 1);
    }
  }

  #route(text: Buffer, output: Buffer[]): void {
    if (this.stepId !== undefined && this.end === undefined) output.push(text);
    else if (this.aside.length < MOST_HELD_BYTES) this.aside += text.toString();
  }

  #note([, what, number, signalled]: string[]): void {
    if (what === "began") this.stepId = number;
    else this.end = { code: Number(number), signalled: Boolean(signalled) };
  }

  #startOfUnfinishedMark(text: Buffer): number {
    const at = text.lastIndexOf(this.mark.charCodeAt(0));
    const near = at >= 0 && text.length - at < this.mark.length;
    return near && this.mark.startsWith(text.toString("latin1", at)) ? at : text.length;
  }
}
