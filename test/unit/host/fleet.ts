import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createHost } from "../../../src/host/adapter.ts";
import { logFiles } from "../../../src/host/log-files.ts";
import type { HostOptions } from "../../../src/host/site.ts";
import type { Host, Launch } from "../../../src/host/types.ts";
import { stateFolder } from "../../../src/state/paths.ts";
import { runFolderPath } from "../../../src/tmux/paths.ts";
import { carrying, FLEET, read, sandbox, tmux } from "../tmux/sandbox.ts";

const STEADY = "echo ready; exec sleep 600";

/** Ignores HUP and TERM, and has a child that left its session and one that dropped its marker. */
export const STUBBORN = `trap '' HUP TERM; setsid sleep 600 & env -u RECONCILE_LAUNCH sleep 600 & ${STEADY}`;

/** Login nodes that share a home folder, each with a tmux folder of its own. */
export function realFleet() {
  const { root, env: shared } = sandbox();
  const envOf = (host: string) => ({ ...shared, TMUX_TMPDIR: join(root, host) });
  return {
    root,
    envOf,
    state: stateFolder(FLEET, shared),
    runFolder: (host = "a") => runFolderPath(FLEET, envOf(host)),
    tmux: (host: string, ...args: string[]) => tmux(envOf(host), ...args),
    log: (replica: string) => read(logFiles(FLEET, replica, shared)[1]),
    /** Counted without the host's help. */
    processes: (replica: string) => carrying(`WHO=${root}/${replica}\0`),

    async connect(hostname = "a", options: Partial<HostOptions> = {}): Promise<Host> {
      mkdirSync(envOf(hostname).TMUX_TMPDIR, { recursive: true });
      const defaults = { fleet: FLEET, env: envOf(hostname), cursorReplicas: () => [], beatMs: 200 };
      const host = createHost({ ...defaults, hostname, ...options });
      onTestFinished(() => host.close());
      await host.refresh();
      return host;
    },

    launch(replica: string, script = STEADY, changes: Partial<Launch> = {}): Launch {
      return {
        replica,
        session: `worker-${replica}`,
        argv: ["sh", "-c", script],
        cwd: root,
        env: { PATH: shared.PATH, WHO: `${root}/${replica}` },
        secrets: [],
        mark: { revision: "r1" },
        stopGraceMs: 60_000,
        ...changes,
      };
    },
  };
}

export function pidOf(host: Host, replica: string): number {
  const sighting = host.see(replica);
  if (sighting.kind !== "running") throw new Error(`${replica} is ${JSON.stringify(sighting)}`);
  return sighting.pid;
}

/** For `expect.poll`. */
export function afterRefresh(host: Host, replica: string) {
  return () => host.refresh().then(() => host.see(replica));
}
