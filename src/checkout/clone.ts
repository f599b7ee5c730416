import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Blocked } from "../launch/blocked.ts";
import { causeOf } from "../launch/failure.ts";
import type { Argv, Repo } from "../spec/types.ts";
import { HOUR } from "../system/clock.ts";
import { listIfPresent } from "../system/files.ts";
import { run } from "../system/run.ts";
import { type GitCall, git } from "./git.ts";
import { unattended } from "./git-environment.ts";
import { remoteAt } from "./remote.ts";

/** For a clone, and again for postClone: many gigabytes through a site's proxy. */
const CLONE_LIMIT_MS = 2 * HOUR;

/** Ends a transfer that has moved less than a byte a second for two minutes. */
const STALL_LIMIT = ["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120"];

/** Only a clone of ours has this file, and only until postClone has succeeded in it. */
const POST_CLONE_DUE = ".git/reconcile-post-clone-due";

/** The folder appears whole or not at all. A rename replaces no folder that has anything in it. */
export async function clone(repo: Repo, folder: string, call: GitCall): Promise<void> {
  const parent = dirname(folder);
  const prefix = `.${basename(folder)}.cloning-`;
  mkdirSync(parent, { recursive: true });
  const interrupted = listIfPresent(parent).filter((name) => name.startsWith(prefix));
  await Promise.all(interrupted.map((name) => discard(join(parent, name))));

  const scratch = mkdtempSync(join(parent, prefix));
  try {
    const draft = join(scratch, "checkout");
    const remote = remoteAt(repo.url);
    const branch = repo.branch === undefined ? [] : [`--branch=${repo.branch}`];
    const args = [...STALL_LIMIT, "clone", "--quiet", ...branch, "--", remote.url, draft];
    const { ok, text } = await git(args, { ...call, remote, timeoutMs: CLONE_LIMIT_MS });
    if (!ok) {
      throw new Blocked(
        "CloneFailed",
        `Could not clone ${remote.url}: ${text}. Check repo.url and repo.branch, and that git can reach it from this host without asking anything.`,
      );
    }
    if (repo.postClone) writeFileSync(join(draft, POST_CLONE_DUE), "");
    renameSync(draft, folder);
  } finally {
    await discard(scratch);
  }
}

export function isPostCloneDue(folder: string): boolean {
  return existsSync(join(folder, POST_CLONE_DUE));
}

/** Runs in the checkout's final place, since what it builds may record its own path. */
export async function finishClone(postClone: Argv | undefined, folder: string, call: GitCall): Promise<void> {
  if (postClone) {
    const [program, ...args] = postClone;
    const env = unattended(call.env);
    const result = await run(program, args, {
      cwd: folder,
      env,
      signal: call.signal,
      timeoutMs: CLONE_LIMIT_MS,
    });
    if (result.outcome !== "ok") {
      throw new Blocked(
        "PostCloneFailed",
        `postClone failed in ${folder}: ${causeOf(result, env)}. Mend the cause or repo.postClone; it is run again in the same checkout.`,
      );
    }
  }
  rmSync(join(folder, POST_CLONE_DUE), { force: true });
}

/** What cannot be removed now, as on NFS while a killed git lets go, is removed before the next clone. */
function discard(scratch: string): Promise<void> {
  return rm(scratch, { recursive: true, force: true }).catch(() => undefined);
}
