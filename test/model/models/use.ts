import { HOUR, MINUTE } from "../../../src/system/clock.ts";
import { allocation, closeQueue, exec } from "../events.ts";
import { IDLE, PENDING, RUNNING } from "../expectations.ts";
import { defineModel } from "../model.ts";
import type { Scene } from "../scene.ts";

const shortStepsFor = (ms: number) => async (s: Scene) => {
  for (let passed = 0; passed < ms; passed += 10 * MINUTE) {
    await s.advance(10 * MINUTE);
    allocation.shortStep(s);
  }
};

export const onDemand = defineModel({
  id: "an allocation on demand",
  spec: { allocations: { dev: { mode: "on-demand", gpus: 1, time: "3h", releaseAfterIdle: "30m" } } },
  given: closeQueue,
  events: {
    ...allocation,
    shortStepsForAnHour: shortStepsFor(HOUR),
    shortStepsNearTheLimit: shortStepsFor(170 * MINUTE),
    async scancelLater(s) {
      await s.advance(MINUTE);
      allocation.scancel(s);
    },
    nearlyIdle: (s) => s.advance(25 * MINUTE),
    async execThenWait(s) {
      await exec(s);
      await s.advance(25 * MINUTE);
    },
  },
  initial: "idle",
  states: {
    idle: {
      shows: IDLE,
      on: {
        anHour: "idle",
        edit: "idle",
        exec: ["pending", { submits: 1 }],
        start: ["pending", { submits: 1 }],
      },
    },
    pending: { shows: PENDING, on: { exec: "pending", grant: "held", anHour: ["idle", { cancels: 1 }] } },
    held: {
      shows: RUNNING,
      on: {
        exec: "held",
        nearlyIdle: "nearlyIdle",
        shortStepsForAnHour: "held",
        stepBegins: "inUse",
        scancelLater: "idle",
        anHour: ["idle", { cancels: 1, logs: /releaseAfterIdle/ }],
        shortStepsNearTheLimit: ["renewing", { submits: 1 }],
      },
    },
    nearlyIdle: { shows: RUNNING, on: { execThenWait: "nearlyIdle", tenMinutes: ["idle", { cancels: 1 }] } },
    inUse: { shows: RUNNING, on: { anHour: "inUse", stepEnds: "held" } },
    renewing: {
      shows: { ...RUNNING, jobs: ["dev running", "dev-next pending"] },
      on: { anHour: ["idle", { cancels: 1 }] },
    },
  },
});

export const parking = defineModel({
  id: "GPUs that sit unused",
  spec: { resync: "10m", allocations: { dev: { gpus: 1, time: "3h", parkAfterUnused: "90m" } } },
  events: {
    ...allocation,
    twoHours: (s) => s.advance(2 * HOUR),
    usedForTwoHours: shortStepsFor(2 * HOUR),
  },
  initial: "running",
  states: {
    running: { shows: RUNNING, on: { twoHours: "parked", usedForTwoHours: "wanted" } },
    parked: {
      shows: { ...RUNNING, allocation: "running Parked" },
      on: { timeLimit: "idle", exec: "wanted", shortStep: "usedUnseen" },
    },
    usedUnseen: {
      shows: { ...RUNNING, allocation: "running Parked" },
      on: { timeLimit: ["running", { submits: 1, cancels: 1 }] },
    },
    wanted: { shows: RUNNING, on: { timeLimit: ["running", { submits: 1, cancels: 1 }] } },
    idle: {
      shows: { allocation: "idle Parked" },
      says: /reconcile start dev/,
      on: { anHour: "idle", exec: ["running", { submits: 1 }], start: ["running", { submits: 1 }] },
    },
  },
});
