import { readWait } from "../../../src/slurm/reasons.ts";
import { HOUR, MINUTE } from "../../../src/system/clock.ts";
import { allocation, closeQueue } from "../events.ts";
import { PENDING, RUNNING, STOPPED } from "../expectations.ts";
import { defineModel } from "../model.ts";
import type { Scene } from "../scene.ts";

const givesReason = (reason: string) => (s: Scene) => {
  s.cluster.closeQueue({ reason, outlook: readWait(reason).outlook });
  return s.advance(2 * MINUTE);
};

const STUCK = { allocation: "stalled CannotStart", jobs: ["dev pending"] };

export const pendingReasons = defineModel({
  id: "the reasons a job waits",
  spec: { allocations: { dev: { gpus: 1, time: "12h" } } },
  given: closeQueue,
  events: {
    ...allocation,
    resources: givesReason("Resources"),
    userLimit: givesReason("QOSMaxJobsPerUserLimit"),
    partitionDown: givesReason("PartitionDown"),
    held: givesReason("JobHeldAdmin"),
    tooLong: givesReason("PartitionTimeLimit"),
    editToFit(s) {
      closeQueue(s);
      allocation.edit(s);
    },
    async sallocDies(s) {
      s.cluster.killHolder(s.job("dev").id);
      await s.advance(2 * MINUTE);
    },
    maintenance(s) {
      s.cluster.setMaintenance({ from: s.now + 2 * HOUR, until: s.now + 4 * HOUR });
      s.cluster.openQueue();
      return s.advance(2 * MINUTE);
    },
    acceptShorterJob: (s) => s.edit("dev", { minTime: "1h" }),
  },
  initial: "queued",
  states: {
    queued: {
      shows: PENDING,
      on: {
        userLimit: "atLimit",
        partitionDown: "needsAdmin",
        maintenance: "beforeMaintenance",
        held: ["held", { alerts: 1 }],
        tooLong: ["impossible", { alerts: 1 }],
        sallocDies: ["queued", { cancels: 1, submits: 1 }],
        adminCancels: ["forbidden", { alerts: 1 }],
      },
    },
    atLimit: {
      shows: { ...PENDING, allocation: "pending QOSMaxJobsPerUserLimit" },
      on: { anHour: "atLimit", grant: "running" },
    },
    needsAdmin: {
      shows: { ...PENDING, allocation: "pending PartitionDown" },
      on: { anHour: "needsAdmin", grant: "running" },
    },
    beforeMaintenance: {
      shows: { ...PENDING, allocation: "pending ReqNodeNotAvail" },
      says: /Set `minTime`/,
      on: { acceptShorterJob: ["running", { cancels: 1, submits: 1 }] },
    },
    held: {
      shows: STUCK,
      says: /JobHeldAdmin/,
      on: {
        anHour: "held",
        start: "held",
        resources: "released",
        grant: "running",
        adminCancels: ["forbidden", { alerts: 1 }],
        stop: ["stopped", { cancels: 1 }],
      },
    },
    released: { shows: PENDING, on: { held: ["held", { alerts: 1 }] } },
    impossible: {
      shows: STUCK,
      says: /PartitionTimeLimit/,
      on: {
        anHour: "impossible",
        editToFit: ["queued", { cancels: 1, submits: 1 }],
        stop: ["stopped", { cancels: 1 }],
      },
    },
    forbidden: { shows: { allocation: "stalled CancelledByOther" }, on: {} },
    running: { shows: RUNNING, on: {} },
    stopped: { shows: STOPPED, on: {} },
  },
});
