import type { Ending } from "../../../src/slurm/types.ts";
import { MINUTE, SECOND } from "../../../src/system/clock.ts";
import { allocation } from "../events.ts";
import { RUNNING, STOPPED } from "../expectations.ts";
import { defineModel } from "../model.ts";
import type { Scene } from "../scene.ts";

const spec = { allocations: { dev: { gpus: 1, time: "2h", renewBefore: "never" } } };

const ends = (ending: Ending) => (s: Scene) => s.cluster.endJob(s.job("dev").id, ending);

export const endings = defineModel({
  id: "the ways a job ends",
  spec,
  events: {
    ...allocation,
    preempted: ends("preempted"),
    nodeFails: ends("nodeFailure"),
    fails: ends("failed"),
    completes: ends("completed"),
    stillCompleting: ends("unknown"),
    async endsAndIsForgotten(s) {
      s.leader?.crash();
      ends("failed")(s);
      await s.advance(10 * MINUTE);
      s.restartWatcher();
    },
    requeued: (s) => s.cluster.requeue(s.job("dev").id),
    async suspended(s) {
      s.cluster.suspend(s.job("dev").id);
      await s.look();
    },
    async resumed(s) {
      s.cluster.resume(s.job("dev").id);
      await s.look();
    },
    accountingLags: (s) => s.cluster.setAccounting("late"),
    async emptyReply(s) {
      s.cluster.emptyReply();
      await s.look();
    },
    async scancelUnheard(s) {
      s.cluster.loseWakeUps();
      allocation.scancel(s);
      await s.advance(2 * MINUTE);
    },
    async outage(s) {
      s.cluster.setOutage(true);
      await s.look();
    },
    async outageEnds(s) {
      s.cluster.setOutage(false);
      await s.advance(30 * SECOND);
    },
  },
  initial: "running",
  states: {
    running: {
      shows: RUNNING,
      on: {
        timeLimit: ["running", { submits: 1, logs: /reached its time limit/ }],
        scancel: ["running", { submits: 1, logs: /was cancelled/ }],
        scancelUnheard: ["running", { submits: 1, logs: /was cancelled/ }],
        preempted: ["running", { submits: 1, logs: /was preempted/ }],
        nodeFails: ["running", { submits: 1, logs: /lost its node/ }],
        fails: ["running", { submits: 1, logs: /failed/ }],
        completes: ["running", { submits: 1, logs: /ended by its holder/ }],
        stillCompleting: ["running", { submits: 1, logs: /was cancelled/ }],
        endsAndIsForgotten: ["running", { submits: 1, logs: /Job 1 ended/ }],
        requeued: ["running", { logs: /stopped running/ }],
        adminCancels: ["forbidden", { alerts: 1 }],
        suspended: "suspended",
        emptyReply: "running",
        accountingLags: "accountingLate",
        outage: "outage",
      },
    },
    suspended: {
      shows: { allocation: "pending Suspended", jobs: ["dev pending"] },
      on: { tenMinutes: "suspended", edit: "suspended", resumed: "running" },
    },
    forbidden: {
      shows: { allocation: "stalled CancelledByOther" },
      says: /cancelled by root/,
      on: {
        anHour: "forbidden",
        stop: "stopped",
        start: ["running", { submits: 1 }],
        exec: ["running", { submits: 1 }],
        restart: ["running", { submits: 1 }],
      },
    },
    stopped: { shows: STOPPED, on: { start: ["running", { submits: 1 }] } },
    accountingLate: { shows: RUNNING, on: { scancel: "askingAboutUser", adminCancels: "askingAboutAdmin" } },
    askingAboutUser: {
      shows: { allocation: "expired Cancelled" },
      on: { tenSeconds: ["accountingLate", { submits: 1 }] },
    },
    askingAboutAdmin: {
      shows: { allocation: "expired Cancelled" },
      on: { tenSeconds: ["forbidden", { alerts: 1 }] },
    },
    outage: {
      shows: RUNNING,
      says: /Unable to contact/,
      fleeting: true,
      on: { tenMinutes: "outage", outageEnds: "running", scancel: "endedUnseen" },
    },
    endedUnseen: {
      shows: { allocation: RUNNING.allocation },
      says: /Unable to contact/,
      fleeting: true,
      on: { outageEnds: ["running", { submits: 1 }] },
    },
  },
});

export const reapers = defineModel({
  id: "cancels by no one known",
  spec,
  given: (s) => s.cluster.setAccounting("off"),
  events: {
    ...allocation,
    async cancelledWhileIdle(s) {
      await s.advance(20 * MINUTE);
      allocation.scancel(s);
    },
    async cancelledAfterUse(s) {
      await s.advance(20 * MINUTE);
      allocation.shortStep(s);
      await s.advance(6 * MINUTE);
      allocation.scancel(s);
    },
  },
  initial: "running",
  states: {
    running: {
      shows: RUNNING,
      on: { scancel: ["running", { submits: 1 }], cancelledWhileIdle: ["suspicious", { submits: 1 }] },
    },
    suspicious: {
      shows: RUNNING,
      on: {
        scancel: ["running", { submits: 1 }],
        cancelledAfterUse: ["running", { submits: 1 }],
        cancelledWhileIdle: ["reaped", { alerts: 1 }],
      },
    },
    reaped: {
      shows: { allocation: "stalled CancelledWhileIdle" },
      says: /on-demand/,
      on: { anHour: "reaped", exec: ["running", { submits: 1 }] },
    },
  },
});

/** Only one node has this type of GPU, so keeping off it is no way out. */
export const failingJobs = defineModel({
  id: "jobs that fail as soon as they start",
  spec: { allocations: { dev: { ...spec.allocations.dev, gpuTypes: ["gfx942-mi300x"] } } },
  events: {
    ...allocation,
    async fiveFail(s) {
      for (let count = 0; count < 5; count++) {
        while (s.cluster.liveJobs.length === 0) await s.advance(SECOND);
        ends("failed")(s);
      }
    },
  },
  initial: "running",
  states: {
    running: { shows: RUNNING, on: { fiveFail: ["stalled", { submits: [4, 8], alerts: 1 }] } },
    stalled: {
      shows: { allocation: "stalled KeepsFailing" },
      says: /scontrol show job/,
      on: {
        tenMinutes: "stalled",
        anHour: ["running", { submits: 1 }],
        start: ["running", { submits: 1 }],
        edit: ["running", { submits: 1 }],
      },
    },
  },
});
