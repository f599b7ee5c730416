import { join } from "node:path";
import { homeFolder, xdg } from "../state/paths.ts";

/** What must outlast the state folder, which may be deleted at any time. */
export function dataRoot(env: NodeJS.ProcessEnv): string {
  return join(xdg(env, "XDG_DATA_HOME", ".local/share"), "reconcile");
}

/** A path as a person would write it. */
export function withTilde(path: string, env: NodeJS.ProcessEnv): string {
  const home = `${homeFolder(env)}/`;
  return path.startsWith(home) ? `~/${path.slice(home.length)}` : path;
}
