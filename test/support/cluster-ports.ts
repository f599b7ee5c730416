import { randomInt } from "node:crypto";
import { createServer, type Server } from "node:net";

/** Below the range that the kernel gives to outgoing connections, so that nothing takes a port by chance. */
const FIRST_PORT = 20_000;
const BLOCKS = 700;
const BLOCK_SIZE = 16;

/**
 * Reserves `count` loopback ports in a row. The port before them stays bound as the lock on the block, so test
 * files that run at once never share one, and a run that is killed leaves no lock behind.
 */
export async function reservePorts(count: number): Promise<{ port: number; release(): void }> {
  for (let attempt = 0; attempt < BLOCKS; attempt++) {
    const first = FIRST_PORT + randomInt(BLOCKS) * BLOCK_SIZE;
    const lock = await listen(first);
    if (!lock) continue;
    const probes = await Promise.all(Array.from({ length: count }, (_, index) => listen(first + 1 + index)));
    await Promise.all(
      probes.map((probe) => new Promise((done) => (probe ? probe.close(done) : done(undefined)))),
    );
    if (probes.every(Boolean)) return { port: first + 1, release: () => lock.close() };
    lock.close();
  }
  throw new Error(`Found no ${count} free ports in a row on 127.0.0.1.`);
}

function listen(port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer().unref();
    server.once("error", () => resolve(undefined));
    server.listen(port, "127.0.0.1", () => resolve(server));
  });
}
