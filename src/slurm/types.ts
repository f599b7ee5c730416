import type { Lane, Size } from "../spec/types.ts";

/**
 * All that the loop asks of Slurm. The real adapter and the simulator pass one contract suite.
 * Every call has a time limit. One that cannot give a trustworthy answer throws a `SlurmError`.
 */
export interface Slurm {
  /** Every job of this user, the recently ended ones too, from one squeue call. */
  jobs(): Promise<Job[]>;
  /** Resolves once Slurm has queued, granted or refused the request. Never throws. */
  submit(request: JobRequest): Promise<Submission>;
  /** Cancelling a job that has ended is no error. */
  cancel(jobId: string): Promise<void>;
  rename(jobId: string, name: string): Promise<void>;
  /** Who cancelled a job. `notYet`: accounting exists but is behind. Never throws. */
  canceller(jobId: string): Promise<Canceller>;
  /** Whether anyone but the loop itself has run a step since `previous`, or since the job began. */
  usage(jobId: string, previous?: Usage): Promise<Usage>;
  /** Ends this user's steps of that name, in any job: TERM, the grace, then KILL. Resolves once none is left. */
  endSteps(name: string, graceMs: number): Promise<void>;
  /** Every node in every partition, from one sinfo call. */
  nodes(): Promise<ClusterNode[]>;
  /** When Slurm expects that such a job would start. Never throws. */
  estimate(size: Size, lane: Lane): Promise<Estimate>;
  /**
   * Calls `wake` as soon as a job of this fleet may have been granted, or one of `runningIds` may have ended.
   * Each call replaces the last. A wake-up proves nothing, and a lost one only costs time.
   */
  watch(runningIds: readonly string[], wake: () => void): void;
  /** Stops watching. Jobs and waiting requests live on. */
  close(): Promise<void>;
}

export interface Job {
  id: string;
  name: string;
  /** `pending` covers all that is live but cannot run a step now: CONFIGURING, SUSPENDED, and states yet to come. */
  phase: "pending" | "running" | "ended";
  /** Slurm's own word. */
  state: string;
  /** Whether it has been given nodes, so that cancelling it could end someone's work. */
  started: boolean;
  /** Set once it has ended. `unknown` while Slurm only says COMPLETING, with no reason that tells. */
  ending?: Ending;
  /** Set while it is pending. */
  wait?: Wait;
  /** This fleet made it; another fleet did; or something else did. */
  owner: "us" | "otherFleet" | "stranger";
  /** Missing where the site has rewritten the job's comment. */
  mark?: JobMark;
  /**
   * A request made by salloc only lives if salloc hears of the grant: without it the job shows RUNNING for some
   * seconds and then fails. `waiting`: its salloc is alive. `dead`: it died before the grant. `granted`: it heard,
   * or the job needs no salloc (sbatch). `unknown`: it was not started on this host, or not by us.
   */
  holder: "waiting" | "granted" | "dead" | "unknown";
  submittedAt: number;
  /** While pending, Slurm's forecast. */
  startsAt?: number;
  /** Missing for a job without a time limit. */
  endsAt?: number;
  partition: string;
  nodes: string[];
  /** What a step can have on each node. */
  cpus: number;
  gpus: number;
}

export type Ending =
  "timeLimit" | "cancelled" | "preempted" | "nodeFailure" | "failed" | "completed" | "unknown";

export interface Wait {
  /** Slurm's reason code, such as `Resources`. */
  reason: string;
  /** `clears` by itself; needs time or an `admin`; `never` clears unaided; `held` until someone releases it. */
  outlook: "clears" | "admin" | "never" | "held";
  /** The reason in plain words, with the remedy where there is one. */
  message: string;
}

/** What a job's comment says of it. */
export interface JobMark {
  allocation: string;
  /** Rises by one with each request, so that a successor is never taken for a duplicate. */
  generation: number;
  revision: string;
  lane: string;
}

export interface JobRequest {
  jobName: string;
  mark: JobMark;
  holder: "salloc" | "sbatch";
  size: Size;
  lane: Lane;
  /** Nodes to keep off, beside the lane's own `exclude`. */
  avoid: string[];
}

export type Submission =
  | { outcome: "accepted"; jobId: string }
  /**
   * `unclear`: a job may exist, or may yet appear. After the others there is none: the controller was
   * `unreachable`, a `limit` that may clear was reached, or the request was `refused` as it stands.
   */
  | { outcome: "unclear" | "unreachable" | "limit" | "refused"; message: string };

export type Canceller = { by: "us" | "unknown" | "notYet" } | { by: "other"; user: string };

export interface Usage {
  /** The highest step id seen. */
  cursor: number;
  /** A step began, ran or ended since the previous look. */
  used: boolean;
  /** The names of the steps that run now. */
  steps: string[];
}

export interface ClusterNode {
  name: string;
  partition: string;
  defaultPartition: boolean;
  /** The partition's limit; missing where it has none. */
  maxTimeMs?: number;
  /** Neither the node nor its partition is down, drained, or otherwise closed to new jobs. */
  usable: boolean;
  features: string[];
  cpus: Capacity;
  memoryMb: Capacity;
  /** By GPU type; "" is a GPU without one. */
  gpus: Record<string, Capacity>;
}

export interface Capacity {
  total: number;
  free: number;
}

export type Estimate =
  | { outcome: "starts"; at: number }
  /** `refused`: this request would be refused. `none`: Slurm would not say. */
  | { outcome: "refused" | "none"; message: string };
