import { HOUR, MINUTE } from "../../../src/system/clock.ts";
import { allocation, closeQueue, exec } from "../events.ts";
import { PENDING, RUNNING, STOPPED } from "../expectations.ts";
import { defineModel } from "../model.ts";
import type { Scene } from "../scene.ts";

const leaves = (ms: number) => (s: Scene) => s.waitUntil(s.job("dev").endsAt! - ms);
const nearsLimit = leaves(19 * MINUTE);

/** The condition arises, and then the renewal falls due. */
const nearsLimitWith = (condition: (s: Scene) => unknown) => async (s: Scene) => {
  condition(s);
  await nearsLimit(s);
};

const QUEUED = { ...RUNNING, jobs: ["dev running", "dev-next pending"] };
const DRAINING = { ...RUNNING, jobs: ["dev running", "dev-draining running"] };

export const renewal = defineModel({
  id: "renewal before the time limit",
  spec: { allocations: { dev: { time: "1h", renewBefore: "20m" } } },
  events: {
    ...allocation,
    nearsLimit: nearsLimitWith(closeQueue),
    nearsLimitWithRoom: leaves(20 * MINUTE),
    async execNeedsLonger(s) {
      closeQueue(s);
      await s.advance(20 * MINUTE);
      await exec(s, 50 * MINUTE);
    },
    userCancelsSuccessor: (s) => s.cluster.endJob(s.job("dev-next").id, "cancelled"),
    adminCancelsSuccessor: (s) => s.cluster.endJob(s.job("dev-next").id, "cancelled", "root"),
    stepInPredecessor: (s) => s.beginStep(s.job("dev-draining").id),
    twoMinutes: (s) => s.advance(2 * MINUTE),
    predecessorEnds: (s) => s.waitUntil(s.job("dev-draining").endsAt!),
  },
  initial: "running",
  states: {
    running: {
      shows: RUNNING,
      on: {
        nearsLimit: ["queued", { submits: 1 }],
        nearsLimitWithRoom: ["draining", { submits: 1, logs: /New commands now go to job 2/ }],
        execNeedsLonger: ["awaited", { submits: 1 }],
      },
    },
    queued: {
      shows: QUEUED,
      on: {
        grant: "draining",
        tenMinutes: "queued",
        loseStateFolder: "queued",
        timeLimit: "gap",
        scancel: "gap",
        userCancelsSuccessor: "successorLost",
        adminCancelsSuccessor: "successorForbidden",
        adminCancels: ["forbidden", { cancels: 1, alerts: 1 }],
        edit: ["queued", { cancels: 1, submits: 1 }],
        stop: ["stopped", { cancels: 2 }],
      },
    },
    awaited: { shows: QUEUED, on: { grant: "draining", aMinute: ["running", { cancels: 1 }] } },
    draining: {
      shows: DRAINING,
      on: {
        loseStateFolder: "draining",
        stepInPredecessor: "finishing",
        adminCancels: ["forbidden", { cancels: 1, alerts: 1 }],
        twoMinutes: ["running", { cancels: 1 }],
        stop: ["stopped", { cancels: 2 }],
      },
    },
    finishing: {
      shows: DRAINING,
      on: { tenMinutes: "stillFinishing", predecessorEnds: "running" },
    },
    stillFinishing: { shows: DRAINING, says: /once its steps end: make/, on: { stepEnds: "finished" } },
    finished: { shows: DRAINING, on: { twoMinutes: ["running", { cancels: 1 }] } },
    successorLost: { shows: RUNNING, says: /No second job yet/, on: { aMinute: ["queued", { submits: 1 }] } },
    successorForbidden: { shows: RUNNING, on: { tenMinutes: ["notRenewed", { alerts: 1 }] } },
    notRenewed: { shows: RUNNING, says: /cancelled by root/, on: {} },
    gap: { shows: PENDING, on: { grant: "running" } },
    forbidden: { shows: { allocation: "stalled CancelledByOther" }, on: { anHour: "forbidden" } },
    stopped: { shows: STOPPED, on: {} },
  },
});

export const hinderedRenewal = defineModel({
  id: "renewal against a site's limits",
  spec: { allocations: { dev: { time: "1h", minTime: "10m", renewBefore: "20m" } } },
  events: {
    ...allocation,
    oneRunningJobAllowed: nearsLimitWith((s) => s.cluster.setLimits({ maxJobs: 1 })),
    oneJobAllowed: nearsLimitWith((s) => s.cluster.setLimits({ maxSubmitJobs: 1 })),
    successorRefused: nearsLimitWith((s) => s.cluster.refuseSubmits({ outcome: "refused" })),
    maintenanceAtTheLimit: nearsLimitWith((s) => {
      const from = s.job("dev").endsAt!;
      s.cluster.setMaintenance({ from, until: from + HOUR });
    }),
  },
  initial: "running",
  states: {
    running: {
      shows: RUNNING,
      on: {
        oneRunningJobAllowed: ["queued", { submits: 1 }],
        oneJobAllowed: ["atLimit", { submits: [1, 4] }],
        successorRefused: ["refused", { submits: [1, 4], alerts: 1 }],
        maintenanceAtTheLimit: ["noGain", { submits: 1, cancels: 1 }],
      },
    },
    queued: { shows: QUEUED, on: { timeLimit: "running" } },
    atLimit: {
      shows: RUNNING,
      says: /No second job yet/,
      on: { timeLimit: ["running", { submits: [1, 8] }] },
    },
    refused: {
      shows: RUNNING,
      says: /No second job yet/,
      on: { tenMinutes: ["refused", { submits: [1, 5] }] },
    },
    noGain: {
      shows: RUNNING,
      says: /would end no later/,
      on: { tenMinutes: "noGain", timeLimit: ["maintenance", { submits: 1 }] },
    },
    maintenance: { shows: { ...PENDING, allocation: "pending ReqNodeNotAvail" }, on: { anHour: "running" } },
  },
});

/** The lead is the expected wait plus a tenth of `time`, 12 minutes here, and at most half of `time`. */
export const automaticLead = defineModel({
  id: "renewBefore: auto",
  spec: { allocations: { dev: { time: "2h" } } },
  events: {
    shortQueue: (s) => s.cluster.closeQueue({ expectedWaitMs: 20 * MINUTE }),
    longQueue: (s) => s.cluster.closeQueue({ expectedWaitMs: 5 * HOUR }),
    leaves61m: leaves(61 * MINUTE),
    leaves60m: leaves(60 * MINUTE),
    leaves33m: leaves(33 * MINUTE),
    leaves32m: leaves(32 * MINUTE),
    leaves13m: leaves(13 * MINUTE),
    leaves12m: leaves(12 * MINUTE),
  },
  initial: "noQueue",
  states: {
    noQueue: {
      shows: RUNNING,
      on: {
        shortQueue: "shortQueue",
        longQueue: "longQueue",
        leaves13m: "noQueue",
        leaves12m: ["draining", { submits: 1 }],
      },
    },
    shortQueue: { shows: RUNNING, on: { leaves33m: "shortQueue", leaves32m: ["queued", { submits: 1 }] } },
    longQueue: { shows: RUNNING, on: { leaves61m: "longQueue", leaves60m: ["queued", { submits: 1 }] } },
    queued: { shows: QUEUED, on: {} },
    draining: { shows: DRAINING, on: {} },
  },
});
