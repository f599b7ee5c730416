import type { Change } from "../../machines/worker/situation.ts";

/** What `status --json` prints. The holder of the lease publishes it, so that reading it costs Slurm nothing. */
export interface FleetStatus {
  fleet: string;
  file: string;
  /** When the queue was last read; for a fleet without allocations, tmux. */
  observedAt: string | null;
  watcher: Watcher | null;
  allocations: AllocationStatus[];
  workers: WorkerStatus[];
  /** Set while Slurm gives no answer. The allocations are then as last seen. */
  stale?: { since: string; message: string };
  /** Set while the spec file cannot be used. The last good one stays in force. */
  rejectedEdit?: string;
  /** Set while the state folder cannot be written. No job is requested meanwhile. */
  unsaved?: string;
  paused?: { until: string | null };
  /** Set after `reconcile down`. `status` adds it. */
  down?: true;
  /** All that can be done now has been done. What is left is waiting: for the queue, a backoff or a person. */
  settled: boolean;
}

export interface Watcher {
  host: string;
  pid: number;
  /** `allocations` for the one that `exec` leaves behind. */
  tends: "fleet" | "allocations";
}

export interface ResourceStatus {
  name: string;
  ready: boolean;
  /** One constant word for why it is in this state. */
  reason: string;
  message: string;
  /** A change that has not taken effect yet, and what it waits for. */
  waiting?: string;
  /** When it is next tried. */
  retryAt?: string;
}

export interface AllocationStatus extends ResourceStatus {
  state:
    | "idle"
    | "stopped"
    | "recreate"
    | "requesting"
    | "pending"
    | "running"
    | "expired"
    | "stalled"
    | "releasing"
    | "unknown";
  mode: "always" | "on-demand" | null;
  jobId: string | null;
  lane: string | null;
  /** While pending, Slurm's forecast. */
  startsAt: string | null;
  endsAt: string | null;
  adopted: boolean;
  nodes: string[];
  /** For each node. */
  cpus: number | null;
  gpus: number | null;
  /** The spec's `time`. */
  timeSeconds: number | null;
  successor?: { jobId: string; lane: string | null; message: string };
  /** Jobs that are being let go, with the steps that they wait for. */
  draining?: { jobId: string; steps: string[] }[];
  /** While its job is released for `stop`, `pause` or `down`: what would bring it back. */
  stopping?: string;
  /** Of the job that runs now, if it has GPUs. They grow with the clock, so `status` adds them. */
  gpuHours?: { held: number; used: number };
  /** It has no job, and no watcher or pass is there to request one. */
  untended?: true;
  /** Something that would help. */
  advice?: string;
}

export interface WorkerStatus extends ResourceStatus {
  state:
    | "starting"
    | "running"
    | "backoff"
    | "stopping"
    | "stopped"
    | "waiting"
    | "stalled"
    | "unknown"
    | "external";
  /** The worker that this is a replica of. */
  worker: string;
  host: string | null;
  pid: number | null;
  restarts: number;
  startedAt: string | null;
  health?: "starting" | "idle" | "busy" | "disconnected" | "failing" | "unknown";
  jobId?: string;
  node?: string;
  lastError?: string;
  /** What it is about to be stopped for. */
  change?: Change;
  /** How often in a row it has failed soon after starting. */
  failures?: number;
}

export function isoTime(ms: number | undefined): string | null {
  return ms === undefined ? null : new Date(ms).toISOString().slice(0, -".000Z".length) + "Z";
}
