import { allocation, closeQueue } from "../events.ts";
import { PENDING, RUNNING, STOPPED } from "../expectations.ts";
import { defineModel } from "../model.ts";

const RELEASING = { allocation: "releasing Releasing", jobs: ["dev running"] };

export const lifecycle = defineModel({
  id: "an allocation's life",
  spec: { allocations: { dev: { gpus: 1, time: "2h", renewBefore: "never" } } },
  given: closeQueue,
  events: { ...allocation, breakSpec: (s) => s.reject() },
  initial: "pending",
  states: {
    pending: {
      shows: PENDING,
      on: {
        grant: "running",
        anHour: "pending",
        loseStateFolder: "pending",
        scancel: ["pending", { submits: 1 }],
        edit: ["pending", { cancels: 1, submits: 1 }],
        restart: ["pending", { cancels: 1, submits: 1 }],
        stop: ["stopped", { cancels: 1 }],
        pause: ["paused", { cancels: 1 }],
      },
    },
    running: {
      shows: RUNNING,
      on: {
        exec: "running",
        start: "running",
        anHour: "running",
        loseStateFolder: "running",
        // Each watcher that meets the broken file says so.
        breakSpec: ["running", { alerts: [1, 2] }],
        stepBegins: "inUse",
        edit: "edited",
        removeFromSpec: "leaving",
        timeLimit: ["pending", { submits: 1 }],
        restart: ["pending", { cancels: 1, submits: 1 }],
        stop: ["stopped", { cancels: 1 }],
        pause: ["paused", { cancels: 1 }],
        down: ["down", { cancels: 1 }],
      },
    },
    edited: {
      shows: RUNNING,
      says: /takes effect with the next job/,
      on: {
        restoreSpec: "running",
        timeLimit: ["pending", { submits: 1 }],
        restart: ["pending", { cancels: 1, submits: 1 }],
      },
    },
    inUse: {
      shows: RUNNING,
      on: {
        stepEnds: "running",
        stop: "stopping",
        restart: "restarting",
        stopByForce: ["stopped", { cancels: 1 }],
      },
    },
    stopping: {
      shows: RELEASING,
      says: /once its steps end: make/,
      on: {
        anHour: "stopping",
        start: "inUse",
        // Cancelling a job that has just ended does no harm.
        scancel: ["stopped", { cancels: [0, 1] }],
        stepEnds: ["stopped", { cancels: 1 }],
        stopByForce: ["stopped", { cancels: 1 }],
      },
    },
    restarting: {
      shows: RELEASING,
      says: /once its steps end: make/,
      on: { stepEnds: ["pending", { cancels: 1, submits: 1 }], stop: "stopping" },
    },
    stopped: {
      shows: STOPPED,
      says: /reconcile start dev/,
      on: {
        anHour: "stopped",
        stop: "stopped",
        edit: "stopped",
        start: ["pending", { submits: 1 }],
        restart: ["pending", { submits: 1 }],
      },
    },
    paused: {
      shows: { allocation: "stopped Paused" },
      on: { anHour: "paused", resume: ["pending", { submits: 1 }] },
    },
    down: { shows: { allocation: "stopped Down" }, fleeting: true, on: { aMinute: "down" } },
    leaving: {
      shows: RUNNING,
      says: /unchanged for 10 s/,
      on: { restoreSpec: "running", tenSeconds: ["removed", { cancels: 1 }] },
    },
    removed: { shows: {}, on: { aMinute: "removed", restoreSpec: ["pending", { submits: 1 }] } },
  },
});
