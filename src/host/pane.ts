import { closeSync, constants, openSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../system/clock.ts";
import { firstChild, readStat } from "../system/proc.ts";
import { type RunState, STARTING, type Tag } from "./tag.ts";

/** A loop needs a millisecond to start its worker, and seconds among hundreds on a loaded machine. */
const SETTLE_TIMEOUT_MS = 15 * SECOND;
const LONGEST_POLL_MS = 32;

/** A marked session on this host, and the loop in it: see scripts/pane.sh. */
export class Pane {
  state: RunState = STARTING;
  /** When its loop started. Undefined once the loop is gone. */
  started: string | undefined;
  /** It is being stopped, and must not be released. */
  closing = false;

  constructor(
    readonly tag: Tag,
    readonly sessionId: string,
    serverPid: number,
  ) {
    const loop = readStat(tag.loop);
    this.started = loop?.parent === serverPid ? loop.started : undefined;
  }

  /** Reads the loop's state from the kernel. False while that is between two states. */
  read(): boolean {
    const loop = readStat(this.tag.loop);
    if (loop === undefined || loop.started !== this.started) {
      this.started = undefined;
      return true;
    }
    const [, runs, code] = /^[rx]:(\d+)(?::(\d+))?$/.exec(loop.name) ?? [];
    if (runs === undefined) return false;
    if (code !== undefined) {
      this.state = { runs: Number(runs), kind: "exited", value: Number(code) };
      return true;
    }
    const worker = firstChild(loop.pid);
    if (worker !== undefined) this.state = { runs: Number(runs), kind: "running", value: worker };
    return worker !== undefined;
  }

  /** Waits until the loop shows a run later than `runs`, or is gone. False if it does neither in time. */
  async settle(runs = 0): Promise<boolean> {
    const deadline = performance.now() + SETTLE_TIMEOUT_MS;
    for (let pollMs = 1; performance.now() < deadline; pollMs = Math.min(2 * pollMs, LONGEST_POLL_MS)) {
      if (this.read() && (this.started === undefined || this.state.runs > runs)) return true;
      await sleep(pollMs);
    }
    return false;
  }

  /** Lets the loop go on from that run. Its gate is reached through /proc, so it needs no run folder. */
  release(runs: number): void {
    const gate = openSync(`/proc/${this.tag.loop}/fd/3`, constants.O_WRONLY | constants.O_NONBLOCK);
    try {
      writeSync(gate, `${runs}\n`);
    } finally {
      closeSync(gate);
    }
  }
}
