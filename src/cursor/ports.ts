import { randomInt } from "node:crypto";
import { createServer } from "node:net";

/** Below the kernel's own range, from which an outgoing connection could take a port before the worker binds it. */
const FIRST_PORT = 20_000;
const LAST_PORT = 32_767;
const TRIES = 100;

/** Hands each replica a management port of its own. */
export class Ports {
  readonly #portOf = new Map<string, number>();
  readonly #holderOf = new Map<number, string>();

  /** Never the replica's last port, so that a clash on a compute node, which we cannot see from here, heals. */
  async fresh(replica: string): Promise<number> {
    for (let tries = 0; tries < TRIES; tries++) {
      const port = randomInt(FIRST_PORT, LAST_PORT + 1);
      if (!(await isFree(port)) || this.#holderOf.has(port)) continue;
      this.hold(replica, port);
      return port;
    }
    throw new Error(`No port from ${FIRST_PORT} to ${LAST_PORT} could be opened on 127.0.0.1`);
  }

  /** Also for a worker that an earlier watcher started. */
  hold(replica: string, port: number): void {
    const last = this.#portOf.get(replica);
    if (last !== undefined) this.#holderOf.delete(last);
    this.#portOf.set(replica, port);
    this.#holderOf.set(port, replica);
  }
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy()).on("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}
