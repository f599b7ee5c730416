import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { escape, unescape } from "node:querystring";
import { stateFolder } from "../state/paths.ts";
import type { Job, JobMark } from "./types.ts";

export type Ownership = Pick<Job, "owner" | "mark">;

const FIELD = "([\\w.%~!*'()-]*)";

/** Every version of the mark starts with the fleet, so that an older program still knows whose job it is. */
const MARK = new RegExp(`reconcile/(?:1:${FIELD}:${FIELD}:(\\d+):${FIELD}:${FIELD}|\\d+:${FIELD}:)`);

/** The job's comment. The closing `;` keeps text that a site appends out of the lane's name. */
export function formatMark(fleet: string, { allocation, generation, revision, lane }: JobMark): string {
  return `reconcile/1:${[fleet, allocation, `${generation}`, revision, lane].map((text) => escape(text)).join(":")};`;
}

/** Jobs are submitted from here: where a site rewrites comments, the working directory still says whose they are. */
export function jobsFolder(fleet: string, env: NodeJS.ProcessEnv): string {
  return join(stateFolder(fleet, env), "jobs");
}

export function ownershipReader(
  fleet: string,
  env: NodeJS.ProcessEnv,
): (comment: string, workDir: string) => Ownership {
  const ours = realPath(jobsFolder(fleet, env));
  return (comment, workDir) => {
    const match = MARK.exec(comment);
    if (!match) {
      if (workDir === ours) return { owner: "us" };
      return { owner: /\/reconcile\/[^/]+\/jobs$/.test(workDir) ? "otherFleet" : "stranger" };
    }
    const [marked, allocation, generation, revision = "", lane = "", markedByNewer] = match
      .slice(1)
      .map((text) => text && unescape(text));
    const owner = (marked ?? markedByNewer) === fleet ? "us" : "otherFleet";
    if (allocation === undefined) return { owner };
    return { owner, mark: { allocation, generation: Number(generation), revision, lane } };
  };
}

/** Slurm records the path without symbolic links. The folder itself may have been deleted since. */
function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realPath(dirname(path)), basename(path));
  }
}
