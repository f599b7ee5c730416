import { appendFileSync, copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { TestFleet } from "./fleet.ts";

/** Another login node of the same user: its own host name and tmux folder, and the same home. It takes root. */
export function loginNode(fleet: TestFleet, name: string) {
  const env = { TMUX_TMPDIR: join(fleet.root, name) };
  mkdirSync(env.TMUX_TMPDIR);
  // salloc needs its host's name to resolve.
  const hosts = join(env.TMUX_TMPDIR, "hosts");
  copyFileSync("/etc/hosts", hosts);
  appendFileSync(hosts, `\n127.0.0.1 ${name}\n`);
  const enter = `hostname ${name} && mount --bind ${hosts} /etc/hosts && exec "$@"`;
  return {
    name,
    run: (...args: string[]) =>
      fleet.exec(
        "unshare",
        ["--uts", "--mount", "sh", "-c", enter, "sh", process.execPath, fleet.command, ...args],
        { env },
      ),
    /** Every process on it. The tmux server is first, since it continues a pane that it sees stop. */
    processes: () => [...fleet.tmuxProcesses(env.TMUX_TMPDIR), ...fleet.processes(env)],
  };
}
