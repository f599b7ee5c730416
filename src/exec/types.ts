import type { Argv } from "../spec/types.ts";

/** What the caller wants run, and where they stand. */
export interface Task {
  argv: Argv;
  env: NodeJS.ProcessEnv;
  cwd: string;
  pty: boolean;
  /** When to give up on a job that will not start the step. */
  startBy?: number;
  warn: (text: string) => void;
  /** Gets a copy of all that the command prints. */
  copy?: (output: Buffer) => void;
}

/** A job that a command can run in now. */
export interface Venue {
  jobId: string;
  /** On one node. */
  cpus: number;
  /** The command has begun, or never will. */
  onStarted?(): void;
}

/** How long, and for what, a caller will wait. */
export interface Patience {
  /** The job must have this much time left. */
  needsMs: number;
  /** As typed, and when it is over. */
  timeout?: { text: string; at: number };
  /** Runs a wait, and shows whatever `say` was last given. */
  showing: <T>(wait: (say: (text: string) => void) => Promise<T>) => Promise<T>;
}
