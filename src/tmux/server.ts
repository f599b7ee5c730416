import { SECOND } from "../system/clock.ts";
import { UserError } from "../system/errors.ts";
import { type RunResult, run } from "../system/run.ts";
import { which } from "../system/which.ts";
import { SERVER_MARKER } from "./launch-file.ts";
import { defaultSocket, fleetSocket, makeRunFolder } from "./paths.ts";
import { isListening, reachServer } from "./socket.ts";

/** tmux answers in milliseconds, but takes seconds to open a few hundred panes on a loaded machine. */
const TMUX_TIMEOUT_MS = 20 * SECOND;
/** A server ends with its last session, and drops a client that arrives just then. */
const ATTEMPTS = 5;
const SERVER_WENT = /^(?:no server running|server exited|lost server|error connecting .*No such file)/m;

const SETTINGS = [
  // It would look at each pane's process whenever the pane prints.
  ["set-option", "-gw", "automatic-rename", "off"],
  // The log has the rest.
  ["set-option", "-g", "history-limit", "500"],
  ["set-option", "-g", "update-environment", ""],
].flatMap((command) => [...command, ";"]);

export interface Server {
  /** Runs a command. Undefined where there is no server; none is started. */
  ask(args: readonly string[]): Promise<RunResult | undefined>;
}

export interface FleetServer extends Server {
  /** The tmux program, for scripts that call it. */
  program(): string;
  /** Runs a command, on a new server where there is none. */
  startAndAsk(args: readonly string[]): Promise<RunResult>;
}

/** The fleet's own server. It reads no configuration and inherits next to nothing. */
export function fleetServer(fleet: string, env: NodeJS.ProcessEnv): FleetServer {
  const socket = fleetSocket(fleet, env);
  return {
    program: () => findTmux(env),
    async ask(args) {
      findTmux(env);
      return askIfThere(socket, args, env, reachServer);
    },
    async startAndAsk(args) {
      for (let attempt = 1; ; attempt++) {
        makeRunFolder(fleet, env);
        await reachServer(socket);
        const result = await call(socket, ["start-server", ";", ...SETTINGS, ...args], env);
        if (!SERVER_WENT.test(result.stderr) || attempt === ATTEMPTS) return result;
      }
    },
  };
}

/** The user's own server, which is never started or repaired. */
export function defaultServer(env: NodeJS.ProcessEnv): Server {
  return { ask: (args) => askIfThere(defaultSocket(env), args, env, isListening) };
}

export function tmuxFailure(doing: string, { outcome, stderr, stdout, exitCode }: RunResult): UserError {
  const said = stderr.trim() || stdout.trim() || `exit code ${exitCode ?? "unknown"}`;
  return new UserError(
    `tmux could not ${doing}: ${outcome === "killed" ? "it did not answer in time" : said}`,
  );
}

/** Ends a session, given as a target. One that is already gone is no failure. */
export async function killSession(server: Server, target: string): Promise<void> {
  const result = await server.ask(["kill-session", "-t", target]);
  if (result === undefined || result.outcome === "ok") return;
  if (!/can't find session|no current (?:target|session)|no sessions/.test(result.stderr)) {
    throw tmuxFailure(`close the session ${target}`, result);
  }
}

async function askIfThere(
  socket: string,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  isThere: (socket: string) => Promise<boolean>,
): Promise<RunResult | undefined> {
  for (let attempt = 1; await isThere(socket); attempt++) {
    const result = await call(socket, args, env);
    if (!SERVER_WENT.test(result.stderr) || attempt === ATTEMPTS) return result;
  }
  return undefined;
}

function call(socket: string, args: readonly string[], env: NodeJS.ProcessEnv): Promise<RunResult> {
  return run(findTmux(env), ["-u", "-S", socket, "-f", "/dev/null", ...args], {
    timeoutMs: TMUX_TIMEOUT_MS,
    cwd: "/",
    env: {
      PATH: `/usr/bin:/bin:${env.PATH}`,
      // A tmux from an environment module needs its libraries.
      LD_LIBRARY_PATH: env.LD_LIBRARY_PATH,
      SHELL: "/bin/sh",
      [SERVER_MARKER]: socket,
    },
  });
}

function findTmux(env: NodeJS.ProcessEnv): string {
  const program = which("tmux", env);
  if (program === undefined) {
    throw new UserError("tmux is not on PATH. Install tmux 2.7 or later, or load its module.");
  }
  return program;
}
