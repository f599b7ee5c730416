import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { Blocked } from "../launch/blocked.ts";
import { Turns } from "../launch/turns.ts";
import type { Repo } from "../spec/types.ts";
import { listIfPresent, unlessAbsent } from "../system/files.ts";
import { clone, finishClone, isPostCloneDue } from "./clone.ts";
import { fastForward, type Upstream } from "./fast-forward.ts";
import { type GitCall, git } from "./git.ts";
import { remoteAt, repoIdentity } from "./remote.ts";

/** Login nodes are shared, and a clone takes a core and much of the disk's time. */
const CLONES_AT_ONCE = 4;

/** Counted apart from clones, so that a restart never waits for one. sshd drops the eleventh caller. */
const UPDATES_AT_ONCE = 6;

export class Checkouts {
  readonly #clones = new Turns(CLONES_AT_ONCE);
  readonly #updates = new Turns(UPDATES_AT_ONCE);
  /** Workers with one `dir` share a checkout. */
  readonly #folders = new Map<string, Turns>();

  /**
   * Makes `folder` a checkout of `repo`, and returns a note where it was left behind the remote.
   * A relative `repo.url` starts from `call.cwd`.
   */
  ensure(repo: Repo, folder: string, call: GitCall): Promise<string | undefined> {
    const turns = this.#folders.get(folder) ?? new Turns(1);
    this.#folders.set(folder, turns);
    return turns.take(call.signal, () =>
      this.#ensure(repo, unlessAbsent(() => realpathSync(folder)) ?? folder, call),
    );
  }

  async #ensure(repo: Repo, folder: string, call: GitCall): Promise<string | undefined> {
    let left: string | undefined;
    if (existsSync(join(folder, ".git"))) {
      left = await this.#updates.take(call.signal, async () =>
        fastForward(await upstreamOf(repo, folder, call), { ...call, cwd: folder }),
      );
    } else {
      requireEmpty(folder);
      await this.#clones.take(call.signal, () => clone(repo, folder, call));
    }
    if (isPostCloneDue(folder)) {
      await this.#clones.take(call.signal, () => finishClone(repo.postClone, folder, call));
    }
    return left && `${folder} was not updated: ${left}.`;
  }
}

function requireEmpty(folder: string): void {
  if (!existsSync(folder) || (existsSync(`${folder}/.`) && listIfPresent(folder).length === 0)) return;
  throw new Blocked(
    "NotACheckout",
    `${folder} is neither a git checkout nor an empty folder. Move it away, or give the worker another dir.`,
  );
}

/** Any of the checkout's remotes will do: `origin` may be the user's fork. */
async function upstreamOf(repo: Repo, folder: string, call: GitCall): Promise<Upstream> {
  // With GIT_CEILING_DIRECTORIES, a damaged .git is not passed over for a repository further up.
  const env = { ...call.env, GIT_CEILING_DIRECTORIES: join(folder, "..") };
  const { ok, text } = await git(["config", "--local", "--list"], { ...call, env, cwd: folder });
  if (!ok) {
    throw new Blocked(
      "NotACheckout",
      `git cannot use ${folder}: ${text}. Mend it, move it away, or give the worker another dir.`,
    );
  }
  const remotes = [...text.matchAll(/^remote\.(.+?)\.url=(.*)$/gm)].map(([, name = "", url = ""]) => ({
    name,
    url,
  }));
  const wanted = repoIdentity(repo.url, call.cwd);
  const match = remotes.find(({ url }) => repoIdentity(url, folder) === wanted);
  const declared = remoteAt(repo.url);
  if (!match) {
    const found = remotes.map(({ url }) => remoteAt(url).url).join(" and ") || "no remote";
    throw new Blocked(
      "WrongRemote",
      `${folder} is a checkout of ${found}, not of ${declared.url}. Move it away, correct repo.url, or add that remote to it with \`git remote add\`.`,
    );
  }
  // The checkout's own address is the one known to work here, unless the spec brings credentials.
  const remote = declared.url === repo.url ? remoteAt(match.url) : declared;
  return { name: match.name, remote, branch: repo.branch };
}
