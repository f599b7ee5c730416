import { describeEnd } from "../../machines/allocation/endings.ts";
import type { AllocationSituation } from "../../machines/allocation/situation.ts";
import { renewalOf } from "../../machines/allocation/succession.ts";
import { isParked } from "../../machines/allocation/use.ts";
import type { Job } from "../slurm/types.ts";
import { describeHold, describeLeave, type Standing } from "./standing.ts";
import { type AllocationStatus, isoTime } from "./types.ts";

type Verdict = Pick<AllocationStatus, "state" | "reason" | "message" | "untended">;

export function describeAllocation(
  state: string,
  s: AllocationSituation,
  standing: Standing,
): AllocationStatus {
  const { spec, memory, successor, surplus } = s;
  const job = state === "releasing" ? surplus[0] : s.current;
  const verdict = judge(state, s, standing);
  const retryAt = state === "recreate" ? memory.retryAt : memory.stall?.retryAt;
  return {
    name: s.name,
    ...verdict,
    ready: verdict.state === "running",
    mode: spec?.mode ?? null,
    jobId: job?.id ?? null,
    lane: job?.mark?.lane ?? null,
    startsAt: isoTime(job?.startsAt),
    endsAt: isoTime(job?.started ? job.endsAt : undefined),
    adopted: job?.owner === "stranger",
    nodes: job?.nodes ?? [],
    cpus: job?.cpus ?? null,
    gpus: job?.gpus ?? null,
    timeSeconds: spec ? spec.timeMs / 1000 : null,
    successor: successor && {
      jobId: successor.id,
      lane: successor.mark?.lane ?? null,
      message: waitOf(successor),
    },
    draining:
      surplus.length > 0 ? surplus.map(({ id }) => ({ jobId: id, steps: stepsIn(s, id) })) : undefined,
    waiting: describeWaiting(s, standing),
    retryAt: (state === "recreate" || state === "stalled" ? isoTime(retryAt) : null) ?? undefined,
    stopping: state === "releasing" && s.wish === "stop" ? describeHold(s.name, standing).message : undefined,
    advice: advise(s),
  };
}

function judge(state: string, s: AllocationSituation, standing: Standing): Verdict {
  const { memory, current } = s;
  switch (state) {
    case "running":
      return { state, ...describeRunning(s) };
    case "pending":
      return { state, reason: current?.wait?.reason ?? "Starting", message: current ? waitOf(current) : "" };
    case "expired":
      return { state, ...describeEnd(memory.ended ?? { jobId: "", ending: "unknown" }) };
    case "stalled":
      return { state, reason: memory.stall?.reason ?? "Stalled", message: describeStall(s) };
    case "releasing":
      return { state, reason: "Releasing", message: "Its job is cancelled once no step runs in it." };
    case "recreate":
    case "requesting":
      return describeJobless(state, s, standing);
    default:
      return describeIdle(s, standing);
  }
}

function describeRunning(s: AllocationSituation) {
  if (s.current?.owner === "stranger") {
    return {
      reason: "Adopted",
      message: "Something else made this job. It is used, and never cancelled unasked.",
    };
  }
  return isParked(s)
    ? { reason: "Parked", message: "Unused for parkAfterUnused, so it is not renewed until it is used." }
    : { reason: "Granted", message: `Running on ${s.current?.nodes.join(", ")}.` };
}

function describeJobless(
  state: "recreate" | "requesting",
  { memory }: AllocationSituation,
  standing: Standing,
): Verdict {
  if (!standing.tended) {
    const message = `${memory.setback?.message ?? "It has no job."} Run \`reconcile\` to request one.`;
    return { state: "recreate", reason: memory.setback?.reason ?? "NoJob", message, untended: true };
  }
  if (state === "recreate") return { state, reason: "Backoff", message: "It has no job.", ...memory.setback };
  const unclear = memory.order?.intent !== undefined && memory.order.intent.jobId === undefined;
  const message = unclear ? "Requesting a job. Slurm has not yet confirmed it." : "Requesting a job.";
  return { state, reason: "Requesting", message };
}

function describeIdle(s: AllocationSituation, standing: Standing): Verdict {
  if (s.wish === "stop") return { state: "stopped", ...describeHold(s.name, standing) };
  if (isParked(s)) {
    const message = `Unused for parkAfterUnused. \`reconcile exec\` or \`reconcile start ${s.name}\` brings it back.`;
    return { state: "idle", reason: "Parked", message };
  }
  return {
    state: "idle",
    reason: "NotNeeded",
    message: "No job is held until `reconcile exec` asks for one.",
  };
}

function describeStall({ memory, name }: AllocationSituation): string {
  const remedy = memory.stall?.reason.startsWith("Cancelled") ? "To go on" : "Edit the spec, or to try again";
  // Slurm's own words come without a full stop.
  return `${memory.stall?.message.replace(/(?<![.!?])$/, ".")} ${remedy}: \`reconcile start ${name}\`.`;
}

function describeWaiting(s: AllocationSituation, standing: Standing): string | undefined {
  if (s.wish === "leave") return describeLeave(standing);
  const busy = s.surplus.find(({ id }) => stepsIn(s, id).length > 0);
  if (busy) return `Job ${busy.id} is released once its steps end: ${stepsIn(s, busy.id).join(", ")}.`;
  const revision = s.holder?.mark?.revision;
  if (revision !== undefined && s.spec && revision !== s.spec.revision) {
    return `The edit takes effect with the next job, or now with \`reconcile restart ${s.name}\`.`;
  }
  const problem = s.successor ? undefined : renewalOf(s)?.problem;
  return problem && `No second job yet. ${problem.message}`;
}

function advise({ spec, current, successor }: AllocationSituation): string | undefined {
  const blocked = [current, successor].some((job) => /maintenance/i.test(job?.wait?.message ?? ""));
  return blocked && spec?.minTimeMs === undefined
    ? "Set `minTime` to accept a shorter job that ends before the maintenance."
    : undefined;
}

function waitOf(job: Job): string {
  return job.wait?.message ?? "Granted; making sure that the job lives.";
}

function stepsIn({ memory }: AllocationSituation, jobId: string): string[] {
  return (memory.drains?.[jobId] && memory.inspections?.[jobId]?.steps) ?? [];
}
