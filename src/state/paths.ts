import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** Holds one folder for each fleet. */
export function stateRoot(env: NodeJS.ProcessEnv): string {
  return join(xdg(env, "XDG_STATE_HOME", ".local/state"), "reconcile");
}

/** Shared between login nodes, often over NFS. Mode 0700. */
export function stateFolder(fleet: string, env: NodeJS.ProcessEnv): string {
  return join(stateRoot(env), fleet);
}

/** What must outlast the state folder, which may be deleted at any time. */
export function dataRoot(env: NodeJS.ProcessEnv): string {
  return join(xdg(env, "XDG_DATA_HOME", ".local/share"), "reconcile");
}

export function defaultSpecFile(env: NodeJS.ProcessEnv): string {
  return join(xdg(env, "XDG_CONFIG_HOME", ".config"), "reconcile", "reconcile.yaml");
}

export function homeFolder(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

/** The XDG standard says to ignore a relative path. */
export function xdg(env: NodeJS.ProcessEnv, variable: string, fallback: string): string {
  const value = env[variable];
  return value !== undefined && isAbsolute(value) ? value : join(homeFolder(env), fallback);
}
