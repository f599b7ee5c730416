import { sessionTarget } from "./names.ts";
import { fleetSocket } from "./paths.ts";

/** The command that attaches a terminal to one of the fleet's sessions. It works from inside another tmux too. */
export function attachArgv(fleet: string, session: string, env: NodeJS.ProcessEnv): [string, ...string[]] {
  const socket = fleetSocket(fleet, env);
  return ["tmux", "-S", socket, "-f", "/dev/null", "attach-session", "-E", "-t", sessionTarget(session)];
}
