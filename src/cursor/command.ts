import { join } from "node:path";
import { cursorName } from "../spec/replicas.ts";
import type { Argv, CursorWorker, Replica } from "../spec/types.ts";
import { dataRoot } from "../state/paths.ts";
import type { CursorCli } from "./cli.ts";
import { managementAddress } from "./metrics.ts";

export interface CursorPlaces {
  folder: string;
  dataFolder: string;
  port: number;
}

export function cursorArgv(
  cli: CursorCli,
  replica: Replica,
  cursor: CursorWorker,
  places: CursorPlaces,
): Argv {
  const flags: [string, string | undefined][] = [
    ["--name", cursorName(replica)],
    ["--worker-dir", places.folder],
    // Older builds exit on this flag, and have no lock that would call for it.
    ["--data-dir", cli.help.stdout.includes("--data-dir") ? places.dataFolder : undefined],
    ["--management-addr", managementAddress(places.port)],
    ["--idle-release-timeout", "0"],
    ["--auth-token-file", cursor.authTokenFile],
  ];
  for (const [key, value] of Object.entries(cursor.labels)) flags.push(["--label", `${key}=${value}`]);
  const options = flags.flatMap(([flag, value]) => (value === undefined ? [] : [flag, value]));
  return [cli.program, "worker", ...options, ...cursor.extraArgs, "start"];
}

/** Not in the state folder, which holds no credentials. */
export function cursorDataFolder(fleet: string, replica: string, env: NodeJS.ProcessEnv): string {
  return join(dataRoot(env), fleet, "cursor", replica);
}

/** Drops what would put the worker in a pool, give all replicas one identity, or clash with `--label`. */
export function cursorEnvironment(cursor: CursorWorker, env: Record<string, string>): Record<string, string> {
  const dropped = ["CURSOR_WORKER_POOL_NAME", "CURSOR_AGENT_WORKER_ID"];
  if (Object.keys(cursor.labels).length > 0) dropped.push("CURSOR_WORKER_LABELS_FILE");
  return Object.fromEntries(Object.entries(env).filter(([name]) => !dropped.includes(name)));
}
