import type { Argv } from "../spec/types.ts";

/**
 * Where workers run: this login node's tmux server, and what the other login nodes have written of theirs.
 * The real adapter and the simulator pass one contract suite. Every call has a time limit.
 */
export interface Host {
  readonly name: string;
  /** Looks at everything again. Never throws: what cannot be seen is `unknown`. Starts and changes nothing. */
  refresh(): Promise<void>;
  /** What the last look or wake-up found. No I/O. */
  see(replica: string): Sighting;
  /** Every replica that carries this fleet's mark, on any host. */
  replicas(): string[];
  /** Opens a pane here and runs the worker in it; `see` then shows that run. Throws unless it is `absent`. */
  start(launch: Launch): Promise<void>;
  /** Runs an `exited` worker again in its pane here, once all its children are gone; `see` then shows that run. */
  rerun(replica: string, graceMs: number): Promise<void>;
  /**
   * TERM, the grace, then KILL, for the worker and all its children; then closes its pane. Without `only`,
   * it ends every copy that the fleet made, on any host. Resolves once those are gone, or throws.
   */
  stop(replica: string, graceMs: number, only?: StopOnly): Promise<void>;
  /** Gives up on another host's copy, which becomes `absent`. That host stops it if it ever comes back. */
  disown(replica: string): Promise<void>;
  /** The last lines that it printed, without terminal codes or secrets, to explain an exit. */
  lastWords(replica: string): string;
  /** Calls `wake` whenever a replica's sighting has changed. */
  watch(wake: (replica: string) => void): void;
  /** Stops watching. Workers live on. */
  close(): Promise<void>;
}

/** The copy on this host, or the session that something else made. */
export type StopOnly = "here" | "external";

/** What other hosts have of a replica, besides its pane here. */
export interface OtherCopies {
  /** It runs on that host too. */
  twinOn?: string;
  /** It has exited on that host, where its pane and any children are left. */
  remainsOn?: string;
}

export type Sighting =
  | { kind: "absent" }
  /** `run` differs for each time that the worker was run. */
  | ({ kind: "running"; host: string; run: string; mark: PaneMark; pid: number } & OtherCopies)
  /** Its pane waits to be told what next. A signal's code is 128 plus its number. */
  | ({ kind: "exited"; host: string; run: string; mark: PaneMark; code: number } & OtherCopies)
  /** Its pane here is gone, but some of its processes are not. */
  | { kind: "stray" }
  /** It was on another host, whose tmux server has been silent past the deadline. */
  | { kind: "silent"; host: string }
  /** A session `cursor-worker-<replica>` on the user's default tmux server. */
  | { kind: "external" }
  | { kind: "unknown"; message: string };

/** Kept on the tmux session, so that it outlives the state folder. */
export interface PaneMark {
  revision: string;
  /** Where a worker in an allocation runs. */
  jobId?: string;
  node?: string;
  /** A Cursor worker's management port. */
  port?: number;
}

export interface Launch {
  replica: string;
  session: string;
  argv: Argv;
  cwd: string;
  /** The worker's whole environment. It may hold secrets. */
  env: Record<string, string>;
  /** Values that must not reach the log, should the worker print them. */
  secrets: string[];
  mark: PaneMark;
  /** Used when the host has to stop the worker with no watcher there. */
  stopGraceMs: number;
}
