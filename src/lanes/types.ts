export interface RankedLane {
  name: string;
  partition: string | null;
  gpuType: string | null;
  paid: boolean;
  /** False where this lane could never run the job. */
  eligible: boolean;
  /** Enough usable nodes have the GPUs, CPUs and memory free at this moment. */
  fitsNow: boolean;
  /** Null only where Slurm gave no estimate. */
  waitSeconds: number | null;
  /** Why it has this rank, in plain words. */
  reason: string;
}
