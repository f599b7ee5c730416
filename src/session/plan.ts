import type { Allocation } from "../reconciler/allocation.ts";
import type { Reconciler } from "../reconciler/reconciler.ts";
import type { Worker } from "../reconciler/worker.ts";
import type { AllocationSpec, Fleet } from "../spec/types.ts";
import { readLastGood } from "../state/last-good.ts";
import { needsPerson } from "../status/verdicts.ts";
import type { Target } from "./locate.ts";
import { observe } from "./observe.ts";
import type { LoadedSpec } from "./spec-file.ts";

export interface Plan {
  steps: Step[];
  /** The allocations that are neither stopped nor paused. */
  wanted: AllocationSpec[];
}

/** What a pass would do with one allocation or replica. */
export interface Step {
  kind: "allocation" | "worker";
  name: string;
  /** The worker that it is a replica of, or else its name. */
  family: string;
  action: "add" | "change" | "remove" | "blocked" | "keep";
  /** A verb, or for `keep` its state. */
  what: string;
  why?: string;
  lane?: string;
  spec?: AllocationSpec;
  /** What was last applied, where the edit has changed the job. */
  before?: AllocationSpec;
}

type Verdict = Omit<Step, "kind" | "name" | "family">;

/** Runs the loop dry, and puts into words where each resource halted. It decides nothing itself. */
export function makePlan(target: Target, spec: LoadedSpec): Promise<Plan> {
  const applied = readLastGood(target.folder)?.fleet;
  return observe(target, spec, "plan", (loop) => {
    const allocations = [...loop.roster.allocations.values()];
    const steps = [
      ...allocations.map(
        (one): Step => ({
          kind: one.kind,
          name: one.name,
          family: one.name,
          ...forAllocation(loop, one, applied),
        }),
      ),
      ...[...loop.roster.workers.values()].map(
        (one): Step => ({ kind: one.kind, name: one.name, family: one.family, ...forWorker(loop, one) }),
      ),
    ];
    return { steps, wanted: allocations.flatMap((one) => (loop.wishFor(one) === "keep" && one.spec) || []) };
  });
}

function forAllocation(loop: Reconciler, allocation: Allocation, applied: Fleet | undefined): Verdict {
  const { halted, memory, spec, name } = allocation;
  const status = allocation.status();
  const effect = halted?.effect;
  const wish = loop.wishFor(allocation);
  const before = applied?.allocations.find((one) => one.name === name && one.revision !== spec?.revision);
  if (effect?.type === "submit") {
    const purposes = {
      first: memory.setback?.message ?? "It has no job.",
      renew: `Job ${status.jobId} nears its time limit.`,
      switch: `Job ${status.jobId} has waited long, and this lane looks quicker.`,
    };
    const why = purposes[memory.order?.purpose ?? "first"];
    return { action: "add", what: "request", why, lane: effect.request.lane.name, spec };
  }
  if (needsPerson(status)) return { action: "blocked", what: status.state, why: status.message };
  if (
    status.jobId !== null &&
    !status.adopted &&
    (wish === "remove" || wish === "stop" || status.state === "releasing")
  ) {
    const causes = { remove: "It is no longer in the spec.", stop: "It is stopped or paused." };
    const why = `${wish === "remove" || wish === "stop" ? causes[wish] : "It is no longer needed."} Running steps end first.`;
    return { action: "remove", what: `release job ${status.jobId}`, why };
  }
  if (effect?.type === "cancel" && status.jobId === null) {
    const why = before ? "Its spec has changed while it waited." : "It no longer fits.";
    return { action: "change", what: `replace job ${effect.jobId}`, why, spec, before };
  }
  if (effect?.type === "cancel" || effect?.type === "rename")
    return { action: "change", what: `${effect.type} job ${effect.jobId}`, why: halted?.message };
  if (status.waiting)
    return {
      action: "change",
      what: `keep job ${status.jobId} for now`,
      why: status.waiting,
      before,
      spec: before && spec,
    };
  if (status.state === "recreate")
    return { action: "add", what: "request after its backoff", why: status.message, spec };
  const isPlain = status.reason === "Granted";
  return {
    action: "keep",
    what: status.jobId ? `${status.state} as job ${status.jobId}` : status.state,
    why: isPlain ? undefined : status.message,
  };
}

function forWorker(loop: Reconciler, worker: Worker): Verdict {
  const status = worker.status();
  const wish = loop.wishFor(worker);
  const effect = worker.halted?.effect?.type;
  if (status.state === "unknown" || (status.state === "stalled" && wish === "keep"))
    return { action: "blocked", what: status.state, why: status.message };
  if (wish === "remove" || wish === "stop") {
    if (effect !== "stop" && worker.state !== "draining") return { action: "keep", what: status.state };
    const cause = wish === "remove" ? "It is no longer in the spec." : "It is stopped or paused.";
    return { action: "remove", what: "stop", why: effect ? cause : `${cause} ${status.waiting}` };
  }
  if (worker.state === "draining") {
    const why = effect ? worker.halted?.message?.replace("Stopping it, because", "Because") : status.waiting;
    return { action: "change", what: "restart", why };
  }
  if (status.state === "waiting") return { action: "add", what: "start", why: status.message };
  if (effect !== undefined || status.state === "backoff")
    return { action: "add", what: "start", why: status.lastError ?? "It is not running." };
  return {
    action: "keep",
    what: status.state,
    why: status.waiting ?? (status.state === "external" ? status.message : undefined),
  };
}
