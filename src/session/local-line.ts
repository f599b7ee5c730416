import { widenScope } from "../reconciler/requests.ts";
import type { FleetStatus } from "../status/types.ts";
import type { Line } from "./line.ts";
import { specOf, type Target } from "./locate.ts";
import { createLogger } from "./logger.ts";
import { Session } from "./session.ts";
import { onInterrupt } from "./signals.ts";

/** A status is offered at least this often, so that the caller's clock and progress line move. */
const LONGEST_WAIT_MS = 250;

/**
 * Runs the loop in this process, for as long as a command needs it. It acts only on what the command's request,
 * or `name`, brings into its scope. Undefined where another process took the lease first.
 */
export async function localLine(
  target: Target,
  options: { name?: string; watchJobs?: boolean },
): Promise<Line | undefined> {
  const { name, watchJobs = false } = options;
  const logger = createLogger(target.env);
  const session = Session.open(target, await specOf(target), {
    role: "pass",
    scope: "named",
    logger,
    watchJobs,
  });
  if (session === undefined) return undefined;
  const forget = onInterrupt((code) => void session.end("closed").then(() => process.exit(code)));
  let fresh = true;
  let wake = () => {};
  session.loop.publisher.listen(() => {
    fresh = true;
    wake();
  });
  let finalWasRead = false;

  return {
    local: true,
    async ask(request) {
      await session.handle(request);
      if (name !== undefined && session.finalStatus === undefined) widenScope(session.loop, name);
      return true;
    },
    async next(): Promise<FleetStatus | undefined> {
      if (!fresh) {
        await new Promise<void>((resolve) => {
          const timer = setTimeout(resolve, LONGEST_WAIT_MS);
          wake = () => resolve(clearTimeout(timer));
        });
      }
      fresh = false;
      if (session.finalStatus === undefined) return session.loop.status();
      const wentDown = (await session.ended) === "down" && !finalWasRead;
      finalWasRead = true;
      return wentDown ? session.finalStatus : undefined;
    },
    async close() {
      await session.end("closed");
      forget();
    },
  };
}
