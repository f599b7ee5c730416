import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { listIfPresent } from "../system/files.ts";
import { makePrivateFolder } from "./json.ts";
import { xdg } from "./paths.ts";

/**
 * Notes that this login node acts for a fleet, and says whether any other has. It is kept outside the state
 * folder, because it is needed when that is lost: only then can a first start be told from a loss.
 */
export function signIn(fleet: string, host: string, env: NodeJS.ProcessEnv): boolean {
  const folder = join(xdg(env, "XDG_CACHE_HOME", ".cache"), "reconcile", fleet, "hosts");
  let hosts: string[] = [];
  try {
    hosts = listIfPresent(folder);
    if (!hosts.includes(host)) {
      makePrivateFolder(folder);
      writeFileSync(join(folder, host), "");
    }
  } catch {
    // A cache that cannot be used must not keep the fleet down. A copy too many is still stopped once it is seen.
  }
  return hosts.some((other) => other !== host);
}
