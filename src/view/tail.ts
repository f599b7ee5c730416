import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { unlessAbsent } from "../system/files.ts";

const BLOCK_BYTES = 64 * 1024;

/** Output without newlines counts as a line for each this many bytes, so that its end is found as quickly. */
const LONGEST_LINE = BLOCK_BYTES;

interface Opened {
  descriptor: number;
  inode: number;
  size: number;
}

/**
 * Reads the end of a log and the one older file that it was rotated to, and then what is added. It opens them
 * for each look, which is what makes NFS show another host's writes, and knows its place by inode.
 */
export class Tail {
  #place: { inode: number; offset: number } | undefined;
  #unfinished = "";
  readonly #decoder = new StringDecoder("utf8");

  /** Starts `lines` before the end. */
  constructor(
    private readonly files: readonly [older: string, current: string],
    lines: number,
  ) {
    if (lines === Infinity) return;
    const opened = this.#open();
    this.#place = placeBefore(lines, opened);
    close(opened);
  }

  /** The whole lines that have come since the last call, a block at a time. */
  *read(): Generator<string[]> {
    const opened = this.#open();
    try {
      const from = opened.findIndex(({ inode }) => inode === this.#place?.inode);
      for (const { descriptor, inode, size } of opened.slice(Math.max(from, 0))) {
        // A file that has shrunk was emptied, and is read from its start.
        if (this.#place?.inode !== inode || this.#place.offset > size) this.#place = { inode, offset: 0 };
        while (this.#place.offset < size) {
          const block = readBlock(descriptor, this.#place.offset, size);
          if (block.length === 0) break;
          this.#place.offset += block.length;
          const lines = (this.#unfinished + this.#decoder.write(block)).split("\n");
          this.#unfinished = lines.pop() ?? "";
          yield this.#unfinished.length > LONGEST_LINE ? [...lines, ...this.rest()] : lines;
        }
      }
    } finally {
      close(opened);
    }
  }

  /** Takes the last line, if its newline has not come. */
  rest(): string[] {
    const rest = this.#unfinished;
    this.#unfinished = "";
    return rest === "" ? [] : [rest];
  }

  /** The current one is opened first: a rotation in between then gives one file twice, rather than a gap. */
  #open(): Opened[] {
    const opened: Opened[] = [];
    for (const file of this.files.toReversed()) {
      const descriptor = unlessAbsent(() => openSync(file, "r"));
      if (descriptor === undefined) continue;
      const { ino: inode, size } = fstatSync(descriptor);
      if (opened[0]?.inode === inode) closeSync(descriptor);
      else opened.unshift({ descriptor, inode, size });
    }
    return opened;
  }
}

/** Undefined where the files hold no more lines than that. */
function placeBefore(lines: number, opened: Opened[]) {
  let left = lines;
  let atVeryEnd = true;
  for (const { descriptor, inode, size } of opened.toReversed()) {
    if (left === 0) return { inode, offset: size };
    for (let end = size; end > 0; end -= BLOCK_BYTES) {
      const start = Math.max(end - BLOCK_BYTES, 0);
      const block = readBlock(descriptor, start, end);
      // The last newline ends a line, and starts none.
      let at = atVeryEnd ? block.length - 1 : block.length;
      atVeryEnd = false;
      if (block.length === LONGEST_LINE && !block.includes(10) && --left === 0)
        return { inode, offset: start };
      while (at > 0 && (at = block.lastIndexOf(10, at - 1)) !== -1) {
        if (--left === 0) return { inode, offset: start + at + 1 };
      }
    }
  }
  return undefined;
}

function readBlock(descriptor: number, start: number, end: number): Buffer {
  const buffer = Buffer.allocUnsafe(Math.min(end - start, BLOCK_BYTES));
  return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
}

function close(opened: Opened[]): void {
  for (const { descriptor } of opened) closeSync(descriptor);
}
