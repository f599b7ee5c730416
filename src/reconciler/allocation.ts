import { LAST_CALL_MS, quietMs } from "../../machines/allocation/draining.ts";
import type { AllocationMemory } from "../../machines/allocation/memory.ts";
import { assignRoles } from "../../machines/allocation/roles.ts";
import type { AllocationSituation, AllocationView } from "../../machines/allocation/situation.ts";
import { isDemanded } from "../../machines/allocation/use.ts";
import { allocationMachine } from "../../machines/allocation.ts";
import type { Situation } from "../../machines/chart.ts";
import type { Answer, Effect } from "../../machines/effects.ts";
import { handoverMachine } from "../../machines/handover.ts";
import { renewalMachine } from "../../machines/renewal.ts";
import { requestMachine } from "../../machines/request.ts";
import { rankLanes } from "../lanes/rank.ts";
import type { Job } from "../slurm/types.ts";
import type { AllocationSpec } from "../spec/types.ts";
import type { ResourceRecord } from "../state/record.ts";
import { describeAllocation } from "../status/describe-allocation.ts";
import type { AllocationStatus } from "../status/types.ts";
import { SECOND } from "../system/clock.ts";
import type { Loop } from "./loop.ts";
import type { Queue } from "./queue.ts";
import { Resource } from "./resource.ts";
import type { Throttle } from "./throttle.ts";

/** The queue is only changed on a listing that is this fresh. */
const FRESH_LISTING_MS = SECOND;

const CHANGES_QUEUE = new Set<Effect["type"]>(["submit", "rename", "cancel"]);

/** Shows an allocation's machines the queue, and carries out their effects on Slurm. */
export class Allocation extends Resource<AllocationMemory, AllocationSituation, AllocationStatus> {
  readonly kind = "allocation";
  spec: AllocationSpec | undefined;
  /** Whether workers that should run are placed in it. */
  hasTenants = () => false;
  /** Listings up to this serial began before its last change to the queue had ended. */
  #outdatedSerial = 0;

  constructor(
    loop: Loop,
    name: string,
    record: ResourceRecord<AllocationMemory>,
    private readonly queue: Queue,
    throttle: Throttle,
  ) {
    super(loop, name, [allocationMachine, requestMachine, renewalMachine, handoverMachine], record, throttle);
  }

  get inSpec(): boolean {
    return this.spec !== undefined;
  }

  /** The job that workers should run in. */
  get home(): Job | "none" | "unknown" {
    if (this.queue.listing === undefined) return "unknown";
    const { holder, current } = this.glance();
    return holder ?? (current?.started ? "unknown" : "none");
  }

  /** It has a job of ours, or someone waits for one. */
  get holdsSomething(): boolean {
    const s = this.glance();
    if (this.queue.listing === undefined && s.memory.jobId !== undefined) return true;
    if (s.jobs.some((job) => job.owner === "us" && job.phase !== "ended") || s.memory.order?.intent)
      return true;
    return (
      isDemanded(s) || this.state === "expired" || this.state === "recreate" || this.state === "requesting"
    );
  }

  /** It is in the middle of something that takes moments, as against waiting for the queue or for steps. */
  get inMotion(): boolean {
    if (this.active) return true;
    if (this.halted || !this.canSee()) return false;
    const s = this.glance();
    const leavesSoon = (job: Job) =>
      !s.memory.inspections?.[job.id]?.steps.length && quietMs(s, job) === LAST_CALL_MS && !this.failure;
    return (
      this.state === "expired" ||
      this.stateOf(requestMachine) === "awaiting" ||
      (this.state === "pending" && s.current?.phase === "running") ||
      (this.stateOf(handoverMachine) === "draining" && s.surplus.some(leavesSoon))
    );
  }

  status(): AllocationStatus {
    const status = describeAllocation(this.state, this.glance(), this.loop.standingOf(this));
    const { listing, outage } = this.queue;
    if (listing && (!outage || status.jobId !== null || status.state === "stopped")) return status;
    const message = outage?.message ?? "The queue has not been read yet.";
    const unseen = { ...status, ready: false, jobId: this.memory.jobId ?? null, message };
    return outage?.missing
      ? { ...unseen, state: "stalled", reason: "SlurmMissing" }
      : { ...unseen, state: "unknown", reason: outage ? "SlurmUnreachable" : "NotSeenYet" };
  }

  protected canSee(): boolean {
    return this.queue.isKnownAfter(this.#outdatedSerial);
  }

  protected situate({ memory, time, answer, heldBack }: Situation<AllocationMemory>): AllocationSituation {
    const { listing, answeringSince } = this.queue;
    const seen: AllocationView & Situation<AllocationMemory> = {
      memory,
      time,
      answer,
      heldBack,
      name: this.name,
      spec: this.spec,
      wish: this.loop.wishFor(this),
      declared: this.declared,
      tenants: this.hasTenants(),
      jobs: listing?.jobs.get(this.name) ?? [],
      listedAt: listing?.askedAt ?? 0,
      answeringSince,
      resyncMs: this.loop.fleet.resyncMs,
      lastExec: (jobId) => this.loop.world.store.lastExec(jobId),
    };
    return Object.assign(seen, assignRoles(seen, memory));
  }

  protected override prerequisite(effect: Effect): Effect | undefined {
    const age = this.loop.world.clock.now() - (this.queue.listing?.answeredAt ?? 0);
    return CHANGES_QUEUE.has(effect.type) && age > FRESH_LISTING_MS ? { type: "list" } : undefined;
  }

  protected async perform(effect: Effect): Promise<Answer | void> {
    try {
      return await this.#call(effect);
    } finally {
      if (CHANGES_QUEUE.has(effect.type)) {
        this.#outdatedSerial = this.queue.serial;
        void this.queue.refresh();
      }
    }
  }

  async #call(effect: Effect): Promise<Answer | void> {
    const { slurm, clock, store } = this.loop.world;
    switch (effect.type) {
      case "rank":
        return {
          type: "ranked",
          lanes: this.spec ? await rankLanes(slurm, this.spec, clock.now(), effect) : [],
        };
      case "inspect": {
        // Read first: a notice is only withdrawn once its step can be seen.
        const starting = store.isStarting(effect.jobId);
        const usage = await slurm.usage(effect.jobId, effect.previous);
        const unseen = starting && usage.steps.length === 0 && { used: true, steps: ["exec (starting)"] };
        return { type: "inspected", jobId: effect.jobId, usage: { ...usage, ...unseen } };
      }
      case "blame":
        return { type: "blamed", canceller: await slurm.canceller(effect.jobId) };
      case "submit":
        return { type: "submitted", submission: await slurm.submit(effect.request) };
      case "rename":
        return slurm.rename(effect.jobId, effect.name);
      case "cancel":
        return slurm.cancel(effect.jobId);
      default:
        return this.queue.refresh();
    }
  }
}
