import type { Ending, Job, JobRequest, Submission, Wait } from "../slurm/types.ts";

/** The truth about a job, of which `Slurm.jobs` shows a part. */
export interface SimulatedJob extends Pick<Job, "id" | "name" | "phase" | "state" | "mark" | "submittedAt"> {
  /** Missing for a job that no fleet made. */
  fleet?: string;
  /** Another user's job takes up room, and is never listed. */
  otherUser: boolean;
  /** The login node that it was submitted from. */
  host: string;
  request: JobRequest;
  /** What the comment says; the true mark is in `request`. */
  mark?: Job["mark"];
  holder: Job["holder"];
  partition: string;
  nodes: string[];
  /** The scheduler does not look at it before this time. */
  eligibleAt: number;
  wait?: Wait;
  startsAt?: number;
  startedAt?: number;
  endsAt?: number;
  endedAt?: number;
  ending?: Ending;
  /** `us`, or another user's name. */
  cancelledBy?: string;
  /** The steps that run now. The loop's own are not simulated. */
  steps: SimulatedStep[];
  /** How many steps have ever begun. */
  stepCount: number;
}

export interface SimulatedStep {
  name: string;
  startedAt: number;
  ignoresTerm?: () => boolean;
  onEnd?: (signal: "TERM" | "KILL") => void;
}

/** One request to change the queue. */
export interface ClusterAct {
  kind: "submit" | "cancel" | "rename";
  at: number;
  /** Who asked. */
  fleet: string;
  host: string;
  /** Missing for a submit that has made no job, or none yet. */
  jobId?: string;
  /** The name submitted, cancelled, or given. */
  name: string;
  /** The job's phase and running steps when it was asked. */
  phase?: Job["phase"];
  steps: string[];
  request?: JobRequest;
  outcome?: Submission["outcome"];
}

export interface Client {
  fleet: string;
  host: string;
}

export function viewOf(job: SimulatedJob, client: Client): Job {
  const { id, name, phase, state, submittedAt, partition, request } = job;
  const owner = job.fleet === client.fleet ? "us" : job.fleet === undefined ? "stranger" : "otherFleet";
  const knowsHolder = owner === "us" && (request.holder === "sbatch" || job.host === client.host);
  return {
    id,
    name,
    phase,
    state,
    started: job.startedAt !== undefined,
    ending: state === "COMPLETING" ? "unknown" : job.ending,
    wait: job.wait,
    owner,
    mark: job.mark,
    holder: knowsHolder ? job.holder : "unknown",
    submittedAt,
    startsAt: job.startedAt ?? job.startsAt,
    endsAt: job.endedAt ?? job.endsAt,
    partition,
    nodes: [...job.nodes],
    cpus: request.size.cpus ?? 1,
    gpus: request.size.gpus,
  };
}

export function waitFor(reason: string, outlook: Wait["outlook"] = "clears"): Wait {
  return { reason, outlook, message: `Slurm gives the reason ${reason}` };
}
