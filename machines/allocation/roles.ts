import type { Job } from "../../src/slurm/types.ts";
import { SECOND } from "../../src/system/clock.ts";
import type { AllocationMemory } from "./memory.ts";
import type { AllocationSituation, AllocationView } from "./situation.ts";

/** A job whose salloc never heard of the grant shows RUNNING for about 6 s. One that outlives this is real. */
export const PROOF_MS = 10 * SECOND;

/** What each live job is to the allocation. It follows from the listing, so a handover cut short is finished. */
export interface Roles {
  /** The job in use, or else the one waited for. */
  current?: Job;
  /** `current`, if commands can run in it now. */
  holder?: Job;
  /** A second job in the queue: the renewal, or the same request on another lane. */
  successor?: Job;
  /** Jobs to be let go. */
  surplus: Job[];
  /** A live job of this name that something else made. */
  stranger?: Job;
}

export function assignRoles(view: AllocationView, memory: AllocationMemory): Roles {
  const live = view.jobs.filter((job) => job.phase !== "ended").map((job) => withKnownMark(job, memory));
  const ours = live.filter((job) => job.owner === "us");
  const strangers = live.filter((job) => job.owner === "stranger");
  const stranger = strangers.find((job) => job.id === memory.jobId) ?? strangers.toSorted(byAge)[0];

  if (memory.releasing) {
    const named = memory.asked !== undefined && stranger?.id === memory.jobId ? stranger : undefined;
    return { surplus: named ? [...ours, named] : ours, stranger };
  }

  const usable = (job: Job) => isUsable(job, view, memory);
  const kept = ours.filter((job) => !isDiscarded(job, view, memory));
  const inUse = strangers.filter((job) => job.id === memory.jobId);
  const holder =
    [...inUse, ...kept].filter(usable).sort(byPreference(memory))[0] ??
    strangers.filter(usable).sort(byAge)[0];
  const waiting = kept.filter((job) => !usable(job)).sort(byAge);
  const current = holder ?? waiting[0] ?? stranger;
  const successor = current && waiting.find((job) => job !== current && follows(job, current));
  const surplus = ours.filter((job) => job !== current && job !== successor);
  return { current, holder, successor, surplus, stranger };
}

/** What to remember so that these jobs become surplus. */
export function drop({ memory, jobs }: AllocationSituation, ...unwanted: Job[]): Partial<AllocationMemory> {
  const listed = jobs.filter(({ id }) => memory.dropped?.includes(id));
  return { dropped: [...new Set([...listed, ...unwanted].map(({ id }) => id))] };
}

/** The generation is unknown where the site has rewritten the comment. */
export function isTwin(a: Job, b: Job): boolean {
  return a.mark !== undefined && a.mark.generation === b.mark?.generation;
}

export function isNewer(a: Job, b: Job): boolean {
  return !isTwin(a, b) && byAge(a, b) > 0;
}

/** In the queue for a reason that waiting will not cure. */
export function isStuck(job: Job): boolean {
  return job.wait?.outlook === "never" || job.wait?.outlook === "held";
}

function isUsable(job: Job, view: AllocationView, memory: AllocationMemory): boolean {
  if (job.phase !== "running") return false;
  if (job.owner === "stranger" || job.holder === "granted" || job.id === memory.confirmed) return true;
  return view.listedAt >= (job.startsAt ?? job.submittedAt) + PROOF_MS;
}

function isDiscarded(job: Job, { spec }: AllocationView, memory: AllocationMemory): boolean {
  if (memory.dropped?.includes(job.id)) return true;
  const outdated = spec !== undefined && job.mark !== undefined && job.mark.revision !== spec.revision;
  return !job.started && (outdated || job.holder === "dead");
}

function follows(job: Job, current: Job): boolean {
  if (current.owner === "stranger") return true;
  return isNewer(job, current) && (current.started || job.mark?.lane !== current.mark?.lane);
}

/** Of a job and its successor, the one that lasts longer. Of two copies, the one in use. */
function byPreference(memory: AllocationMemory) {
  const end = (job: Job) => job.endsAt ?? Number.MAX_SAFE_INTEGER;
  const busy = (job: Job) => Number(Boolean(memory.inspections?.[job.id]?.steps.length));
  const tracked = (job: Job) => Number(job.id === memory.jobId);
  return (a: Job, b: Job) =>
    (isTwin(a, b) ? busy(b) - busy(a) : end(b) - end(a)) || tracked(b) - tracked(a) || byAge(a, b);
}

function byAge(a: Job, b: Job): number {
  return a.submittedAt - b.submittedAt || Number(a.id) - Number(b.id);
}

function withKnownMark(job: Job, { placed }: AllocationMemory): Job {
  return job.mark === undefined && placed?.jobId === job.id ? { ...job, mark: placed.mark } : job;
}
