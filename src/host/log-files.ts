import { join } from "node:path";
import { stateFolder } from "../state/paths.ts";

/** A replica's logs, the older first. Either may be missing. They hold terminal output, so lines end in CR LF. */
export function logFiles(fleet: string, replica: string, env: NodeJS.ProcessEnv): [string, string] {
  const current = join(stateFolder(fleet, env), "logs", `${replica}.log`);
  return [`${current}.1`, current];
}
