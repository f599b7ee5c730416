import { MINUTE, SECOND } from "../system/clock.ts";
import { type GitCall, git } from "./git.ts";
import type { Remote } from "./remote.ts";

/** The longest that a silent remote may hold up a worker that has its checkout. */
const ASK_LIMIT_MS = 20 * SECOND;
const FETCH_LIMIT_MS = 10 * MINUTE;

export interface Upstream {
  /** The checkout's own name for the remote. */
  name: string;
  remote: Remote;
  /** Left out, the remote's default. */
  branch: string | undefined;
}

/** Brings a checkout up to date where nothing can be lost by it. Otherwise says why not. */
export async function fastForward(upstream: Upstream, call: GitCall): Promise<string | undefined> {
  const before = await look(call);
  if (typeof before === "string") return before;
  const offBranch = (wanted: string) => `it is on ${before.branch}, not ${wanted}`;
  if (upstream.branch !== undefined && upstream.branch !== before.branch) return offBranch(upstream.branch);

  const { name, remote } = upstream;
  const ref = `refs/heads/${before.branch}`;
  const asking = { ...call, remote, timeoutMs: ASK_LIMIT_MS };
  const tips = await git(["ls-remote", "--symref", "--", remote.url, "HEAD", ref], asking);
  if (!tips.ok) return `${remote.url} could not be reached (${tips.text})`;
  const wanted = upstream.branch ?? /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(tips.text)?.[1];
  if (wanted !== before.branch) return offBranch(wanted ?? "a default branch of the remote");
  if (tips.text.split("\n").includes(`${before.commit}\t${ref}`)) return undefined;

  const tracking = `refs/remotes/${name}/${wanted}`;
  const fetch = ["fetch", "--quiet", "--no-recurse-submodules", "--", remote.url, `+${ref}:${tracking}`];
  const fetched = await git(fetch, { ...asking, timeoutMs: FETCH_LIMIT_MS });
  if (!fetched.ok) return `${wanted} could not be fetched (${fetched.text})`;
  const isBehind = await git(["merge-base", "--is-ancestor", "HEAD", tracking], call);
  if (!isBehind.ok) return `it has commits that ${name}/${wanted} lacks`;

  // Someone may have begun work during the fetch.
  const after = await look(call);
  if (typeof after === "string") return after;
  if (after.branch !== wanted) return `it is on ${after.branch}, not ${wanted}`;
  // Not to be aborted: a merge cut short leaves a lock and half of the files.
  const merge = ["merge", "--quiet", "--ff-only", "--no-overwrite-ignore", tracking];
  const merged = await git(merge, { ...call, signal: undefined });
  return merged.ok ? undefined : `git would not fast-forward it (${merged.text})`;
}

/** Where a clean checkout stands, or why it is to be left alone. */
async function look(call: GitCall): Promise<{ branch: string; commit: string } | string> {
  // A fast-forward leaves submodules as they are, so one that lags must not count as a change.
  const { ok, text } = await git(
    ["status", "--porcelain=v2", "--branch", "--untracked-files=normal", "--ignore-submodules=all"],
    call,
  );
  if (!ok) return `git status failed (${text})`;
  if (/^[^#\n]/m.test(text)) return "it has local changes";
  const branch = /^# branch\.head (.+)$/m.exec(text)?.[1];
  const commit = /^# branch\.oid (.+)$/m.exec(text)?.[1];
  return branch && commit && branch !== "(detached)" ? { branch, commit } : "it is on no branch";
}
