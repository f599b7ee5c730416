import { createHash } from "node:crypto";
import { hostname } from "node:os";
import { join } from "node:path";
import { stateFolder } from "../state/paths.ts";
import { SECOND } from "../system/clock.ts";
import { fleetSocket } from "../tmux/paths.ts";
import { type FleetServer, fleetServer } from "../tmux/server.ts";

/** How often a host with workers shows the others that it lives, and reads their notes. */
const BEAT_MS = 3 * SECOND;
/** Fifteen beats. Long enough for a slow file server, and short enough to take over within a minute. */
const SILENT_MS = 45 * SECOND;

export interface HostOptions {
  fleet: string;
  env: NodeJS.ProcessEnv;
  /** The replicas that may have an `external` session. */
  cursorReplicas: () => string[];
  hostname?: string;
  beatMs?: number;
  silentMs?: number;
}

/** One fleet on one login node. */
export interface Site extends Required<HostOptions> {
  server: FleetServer;
  socket: string;
  /** Starts each worker's marker, and tells this fleet's processes from another's. */
  scope: string;
  /** Holds a folder of records for each host. */
  hostsFolder: string;
}

export function siteOf(options: HostOptions): Site {
  const { fleet, env } = options;
  const socket = fleetSocket(fleet, env);
  return {
    ...options,
    hostname: options.hostname ?? hostname(),
    beatMs: options.beatMs ?? BEAT_MS,
    silentMs: options.silentMs ?? SILENT_MS,
    server: fleetServer(fleet, env),
    socket,
    scope: createHash("sha256").update(socket).digest("hex").slice(0, 16),
    hostsFolder: join(stateFolder(fleet, env), "hosts"),
  };
}
