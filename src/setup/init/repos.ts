import { remoteAt, repoIdentity } from "../../checkout/remote.ts";
import { MAX_NAME_LENGTH } from "../../spec/limits.ts";
import { askTool } from "../ask.ts";

/** A repository that could have a worker. */
export interface Found {
  name: string;
  url: string;
  branch?: string;
  postClone?: string | string[];
}

/** The repository that `cwd` is in, where it has an origin. */
export async function currentRepo(cwd: string, env: NodeJS.ProcessEnv): Promise<Found | undefined> {
  const { stdout: url } = await askTool(env, ["git", "-C", cwd, "config", "--get", "remote.origin.url"]);
  return url === "" ? undefined : foundRepo(repoIdentity(url, cwd).split("/").at(-1) ?? "", url);
}

/** Gives it a name that a spec takes, and drops credentials from its URL: specs get committed. */
export function foundRepo(name: string, url: string, branch?: string): Found {
  const safe = name
    .replaceAll(/[^\w-]+/g, "-")
    .replace(/^-+/, "")
    .replace(/-(next|draining)$/, "_$1");
  return {
    name: safe.slice(0, MAX_NAME_LENGTH) || "repo",
    url: remoteAt(url).url,
    branch: branch || undefined,
  };
}
