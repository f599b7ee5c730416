/** A spec as the rest of the program sees it: checked, with defaults filled in, paths absolute, plain JSON. */
export interface Fleet {
  name: string;
  /** The real, absolute path of the file that it came from. */
  file: string;
  resyncMs: number;
  allocations: AllocationSpec[];
  workers: WorkerSpec[];
  cursor: CursorSettings;
  notify?: Argv;
}

/** A program and its arguments. A command written as one string arrives as `sh -c STRING`. */
export type Argv = [string, ...string[]];

/** Milliseconds. */
export type Span = number | "never";

export interface AllocationSpec extends Size {
  name: string;
  /** A short hash of all that shapes the job itself (size, lanes, holder), and of none of the timings. */
  revision: string;
  mode: "always" | "on-demand";
  holder: "salloc" | "sbatch";
  renewBefore: Span | "auto";
  releaseAfterIdle: Span;
  parkAfterUnused: Span;
  switchLaneAfter: Span;
  paidAfter: Span;
  /** Each declared lane crossed with `gpuTypes`, in the declared order. Names are unique. */
  lanes: [Lane, ...Lane[]];
}

/** What one job asks for. GPUs, CPUs and memory are for each node. */
export interface Size {
  gpus: number;
  cpus?: number;
  memoryMb?: number;
  nodes: number;
  timeMs: number;
  minTimeMs?: number;
}

export interface Lane {
  name: string;
  paid: boolean;
  gpuType?: string;
  partition?: string;
  account?: string;
  qos?: string;
  constraint?: string;
  reservation?: string;
  /** A Slurm node list. */
  exclude?: string;
  extraArgs: string[];
}

export interface WorkerSpec {
  name: string;
  /** A short hash of all that needs a restart to take effect: not `replicas`, `health` or `stopGrace`. */
  revision: string;
  replicas: number;
  /** Exactly one of `command` and `cursor` is set. */
  command?: Argv;
  cursor?: CursorWorker;
  /** As written. Left out, it is the replica's checkout, or for a plain command the spec's folder. */
  dir?: string;
  env: Record<string, string>;
  envFile?: string;
  repo?: Repo;
  allocation?: string;
  /** Always set for a Cursor worker. */
  health?: HealthSpec;
  stopGraceMs: number;
}

export interface CursorWorker {
  /** Left out, each replica is `slurm-<replica>`. */
  name?: string;
  labels: Record<string, string>;
  authTokenFile?: string;
  extraArgs: string[];
}

export interface Repo {
  url: string;
  branch?: string;
  postClone?: Argv;
}

export interface HealthSpec {
  probe: { kind: "cursor" } | { kind: "command"; command: Argv } | { kind: "http"; url: string };
  everyMs: number;
  failures: number;
}

export interface CursorSettings {
  install: boolean;
  installUrl: string;
  /** Holds one checkout for each replica, of any worker with `repo` or `cursor` and no `dir`. */
  workerDirRoot: string;
}

/** One copy of a worker. */
export interface Replica {
  /** `indexer`, `indexer-2`, `indexer-3`. */
  name: string;
  /** From 1. */
  index: number;
  worker: WorkerSpec;
}
