import { MINUTE, SECOND } from "../system/clock.ts";
import { Onlooker, type Place } from "./onlooker.ts";
import type { Reading, Request } from "./sense.mjs";

/** The least time between two steps on one node. It doubles while they fail: a job allows only so many. */
const FIRST_RETRY_MS = 2 * SECOND;
const LONGEST_RETRY_MS = 10 * MINUTE;

interface Post {
  key: string;
  replicas: Set<string>;
  onlooker: Onlooker;
  openedAt: number;
  retryMs: number;
}

/** Keeps one onlooker for each node of each job, for as long as a replica there needs it. */
export class Onlookers {
  readonly #posts = new Map<string, Post>();
  readonly #postOf = new Map<string, Post>();
  readonly #closing = new Set<Promise<void>>();

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  ask(replica: string, place: Place, request: Request, signal: AbortSignal): Promise<Reading> {
    const post = this.#postAt(place);
    if (this.#postOf.get(replica) !== post) this.forget(replica);
    this.#postOf.set(replica, post);
    post.replicas.add(replica);
    if (post.onlooker.failure !== undefined && performance.now() - post.openedAt >= post.retryMs) {
      post.retryMs = post.onlooker.hasAnswered
        ? FIRST_RETRY_MS
        : Math.min(2 * post.retryMs, LONGEST_RETRY_MS);
      Object.assign(post, this.#open(place));
    }
    return post.onlooker.ask(request, signal);
  }

  forget(replica: string): void {
    const post = this.#postOf.get(replica);
    this.#postOf.delete(replica);
    post?.replicas.delete(replica);
    if (post?.replicas.size !== 0) return;
    this.#posts.delete(post.key);
    const closing = post.onlooker.close().then(() => void this.#closing.delete(closing));
    this.#closing.add(closing);
  }

  async close(): Promise<void> {
    for (const replica of this.#postOf.keys()) this.forget(replica);
    await Promise.all(this.#closing);
  }

  #postAt(place: Place): Post {
    const key = `${place.jobId} ${place.node}`;
    const post = this.#posts.get(key) ?? {
      key,
      replicas: new Set(),
      retryMs: FIRST_RETRY_MS,
      ...this.#open(place),
    };
    this.#posts.set(key, post);
    return post;
  }

  #open(place: Place) {
    return { onlooker: new Onlooker(place, this.env), openedAt: performance.now() };
  }
}
