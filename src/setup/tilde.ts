import { homeFolder } from "../state/paths.ts";

/** A path as a person would write it. */
export function withTilde(path: string, env: NodeJS.ProcessEnv): string {
  const home = `${homeFolder(env)}/`;
  return path.startsWith(home) ? `~/${path.slice(home.length)}` : path;
}
