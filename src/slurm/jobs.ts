import { DAY } from "../system/clock.ts";
import type { Call } from "./call.ts";
import { expandHostlist } from "./hostlist.ts";
import { type Ownership, ownershipReader } from "./ownership.ts";
import { readWait } from "./reasons.ts";
import { readState } from "./states.ts";
import { garbled, noneIfForgotten, queryTable } from "./table.ts";
import { parseSlurmDuration, parseTime } from "./time.ts";
import type { Job } from "./types.ts";

export interface JobQuery {
  fleet: string;
  env: NodeJS.ProcessEnv;
  /** Asks about this job alone, which costs the controller far less. One that Slurm has forgotten gives no job. */
  jobId?: string;
}

/** `JobID` is the plain number that srun and scancel take, for a task of an array too. */
export const JOB_FIELDS = [
  "JobID",
  "Name",
  "State",
  "Reason",
  "Comment",
  "WorkDir",
  "BatchFlag",
  "RestartCnt",
  "SubmitTime",
  "StartTime",
  "EndTime",
  "PreemptTime",
  "TimeLimit",
  "Partition",
  "NodeList",
  "NumNodes",
  "NumCPUs",
  "NumTasks",
  "cpus-per-task",
  "Threads",
  "tres-per-node",
  "tres-per-job",
  "tres-alloc",
] as const;

/** Slurm gives a job without a time limit an end this far away. */
const UNLIMITED_MS = 365 * DAY;

const COLUMN = Object.fromEntries(JOB_FIELDS.map((field, index) => [field, index]));

/** This user's jobs, the recently ended ones too, from one squeue call. It knows nothing of any salloc. */
export async function listJobs(call: Call, { fleet, env, jobId }: JobQuery): Promise<Job[]> {
  const filters = ["--me", "--all", "--states=all", ...(jobId === undefined ? [] : [`--jobs=${jobId}`])];
  const table = queryTable(call, filters, JOB_FIELDS, "JOBID");
  const rows = await (jobId === undefined ? table : table.catch(noneIfForgotten));
  const ownershipOf = ownershipReader(fleet, env);
  return rows.map((row) => readJob(row, ownershipOf));
}

function readJob(row: string[], ownershipOf: (comment: string, workDir: string) => Ownership): Job {
  const cell = (field: (typeof JOB_FIELDS)[number]) => row[COLUMN[field] ?? -1] ?? "";
  const state = cell("State");
  const submittedAt = parseTime(cell("SubmitTime"));
  if (!/^[A-Z_?]+$/.test(state)) throw garbled("a job's state", state);
  if (submittedAt === undefined) throw garbled("a job's time of submission", cell("SubmitTime"));

  const reason = cell("Reason");
  const startsAt = parseTime(cell("StartTime"));
  const end = parseTime(cell("EndTime"));
  const limit = parseSlurmDuration(cell("TimeLimit"));
  const ranOut = startsAt !== undefined && end !== undefined && end - startsAt >= (limit ?? UNLIMITED_MS);
  const preempted = parseTime(cell("PreemptTime")) !== undefined;
  const { phase, ending } = readState({
    state,
    reason,
    preempted,
    ranOut,
    restarted: Number(cell("RestartCnt")) > 0,
  });
  const { owner, mark } = ownershipOf(cell("Comment"), cell("WorkDir"));
  const nodes = state === "PENDING" ? [] : expandHostlist(cell("NodeList"));
  const nodeCount = Number.parseInt(cell("NumNodes"), 10) || 1;
  // A job that limits its threads on each core is charged for the others too, but a step may not ask for those.
  const cpusInAll = /^\d+$/.test(cell("Threads"))
    ? Number(cell("NumTasks")) * Number(cell("cpus-per-task"))
    : Number.parseInt(cell("NumCPUs"), 10);
  const gpusInAll = countGpus(cell("tres-alloc")) || countGpus(cell("tres-per-job"));

  return {
    id: cell("JobID"),
    name: cell("Name"),
    phase,
    state,
    started: phase === "running" || nodes.length > 0,
    ending,
    wait: phase === "pending" ? readWait(reason, state) : undefined,
    owner,
    mark,
    holder: owner === "us" && cell("BatchFlag") !== "0" ? "granted" : "unknown",
    submittedAt,
    startsAt,
    endsAt: limit === undefined && phase !== "ended" ? undefined : end,
    partition: cell("Partition"),
    nodes,
    cpus: Math.floor(cpusInAll / nodeCount) || 1,
    gpus: countGpus(cell("tres-per-node")) || Math.floor(gpusInAll / nodeCount),
  };
}

/** `gpu:2`, `gres:gpu:a100:2`, `gres/gpu:a100=2` or a bare `gpu`, by Slurm's version and the field. */
const GPU_REQUEST = /^(?:gres[:/])?gpu(?::(?!\d+$)([^:=]+))?(?:[:=](\d+))?$/;

/** Where a list has both a total and counts by type, they are the same GPUs. */
function countGpus(list: string): number {
  if (!list.includes("gpu")) return 0;
  let total = 0;
  let typed = 0;
  for (const item of list.split(",")) {
    const [found, type, count = 1] = GPU_REQUEST.exec(item) ?? [];
    if (found && type) typed += Number(count);
    else if (found) total += Number(count);
  }
  return Math.max(total, typed);
}
