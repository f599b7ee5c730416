import { setMaxListeners } from "node:events";
import { Ports } from "../cursor/ports.ts";
import { Onlookers } from "../health/onlookers.ts";
import { commandProbe, cursorProbe, httpProbe, type Probe } from "../health/probes.ts";
import { type Reading, type Request, sense } from "../health/sense.mjs";
import type { PaneMark } from "../host/types.ts";
import type { Fleet, Replica } from "../spec/types.ts";
import { messageOf } from "../system/errors.ts";
import { type Environment, inheritedEnvironment, workerEnvironment } from "./environment.ts";
import { workerFolder } from "./folder.ts";
import { Preparer } from "./preparer.ts";
import { besideSpec } from "./program.ts";
import { Turns } from "./turns.ts";
import type { Health, Launcher } from "./types.ts";

/** A large fleet's probes fall due together, and login nodes limit each user's processes. */
const COMMAND_PROBES_AT_ONCE = 32;

export function createLauncher({ env }: { env: NodeJS.ProcessEnv }): Launcher {
  const inherited = inheritedEnvironment(env);
  const closed = new AbortController();
  setMaxListeners(0, closed.signal);
  const ports = new Ports();
  const preparer = new Preparer(inherited, ports, closed.signal);
  const onlookers = new Onlookers(inherited);
  const commands = new Turns(COMMAND_PROBES_AT_ONCE);

  /** Carries out a request where the worker runs. */
  async function ask(
    replica: string,
    { jobId, node }: PaneMark,
    request: Request,
    signal: AbortSignal,
  ): Promise<Reading> {
    if (closed.signal.aborted) return { kind: "unreached", cause: "the watcher is ending" };
    if (jobId && node) return onlookers.ask(replica, { jobId, node }, request, signal);
    onlookers.forget(replica);
    const here = () => sense(request, signal);
    return request.kind === "command" ? commands.take(signal, here) : here();
  }

  return {
    prepare: (fleet, replica, seat, signal) => preparer.prepare({ fleet, replica, seat, signal }),

    async probe(fleet, replica, mark, signal) {
      if (mark.port !== undefined) ports.hold(replica.name, mark.port);
      const take = async (probe: Probe | undefined): Promise<Health> =>
        probe ? probe.judge(await ask(replica.name, mark, probe.request, signal)) : { state: "idle" };
      try {
        // The mark decides, not the spec: until an edit takes effect, the two may be of different kinds.
        const cursor = await take(mark.port === undefined ? undefined : cursorProbe(mark.port));
        // Only Cursor's metrics can tell of a session, so a written probe adds to them and never replaces them.
        if (cursor.state === "busy") return cursor;
        const written = await take(writtenProbe(fleet, replica, inherited));
        return written.state === "idle" || cursor.state === "disconnected" ? cursor : written;
      } catch (error) {
        return { state: "unknown", detail: messageOf(error) };
      }
    },

    forget: (replica) => onlookers.forget(replica),

    close() {
      closed.abort();
      return onlookers.close();
    },
  };
}

function writtenProbe(fleet: Fleet, replica: Replica, inherited: Environment): Probe | undefined {
  const probe = replica.worker.health?.probe;
  if (probe?.kind === "http") return httpProbe(probe.url);
  if (probe?.kind !== "command") return undefined;
  const env = workerEnvironment(inherited, fleet, replica);
  return commandProbe(besideSpec(fleet, probe.command), workerFolder(fleet, replica), env);
}
