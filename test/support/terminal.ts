import type { TestFleet } from "./fleet.ts";

/** Runs `reconcile` on a real terminal: a pane of a tmux server that is not the fleet's. */
export async function inTerminal(fleet: TestFleet, args: string[], env: Record<string, string> = {}) {
  const tmux = (...words: string[]) => fleet.exec("tmux", ["-L", "terminal", "-f", "/dev/null", ...words]);
  const settings = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const script = 'env "$@"; echo "exit $?"; exec cat';
  const argv = [
    "sh",
    "-c",
    `trap : INT; ${script}`,
    "sh",
    ...settings,
    process.execPath,
    fleet.command,
    ...args,
  ];
  const { stdout: pane } = await tmux("new-session", "-dP", "-x", "80", "-y", "24", ...argv);
  return {
    /** With `-e`, colours are included. */
    screen: async (...flags: string[]) => (await tmux("capture-pane", "-p", "-t", pane, ...flags)).stdout,
    press: (...keys: string[]) => tmux("send-keys", "-t", pane, ...keys),
  };
}
