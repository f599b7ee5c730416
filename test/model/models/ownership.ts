import { MINUTE } from "../../../src/system/clock.ts";
import { allocation } from "../events.ts";
import { RUNNING, STOPPED } from "../expectations.ts";
import { defineModel } from "../model.ts";

const spec = { allocations: { dev: { time: "1h", renewBefore: "20m" } } };

export const duplicates = defineModel({
  id: "two jobs of one name",
  spec,
  events: {
    ...allocation,
    async twin(s) {
      s.cluster.addTwin(s.job("dev").id);
      await s.look();
    },
    async pendingTwin(s) {
      s.cluster.closeQueue();
      s.cluster.addTwin(s.job("dev").id);
      await s.look();
    },
    async twinInUse(s) {
      s.beginStep(s.cluster.addTwin(s.job("dev").id));
      await s.look();
    },
    async otherFleetSubmits(s) {
      s.cluster.addJob({ name: "dev", fleet: "other" });
      await s.look();
    },
    commentsRewritten(s) {
      s.cluster.rewriteComments();
      allocation.scancel(s);
    },
  },
  initial: "one",
  states: {
    one: {
      shows: RUNNING,
      on: {
        twin: ["one", { cancels: 1, logs: /Cancelling job 2/ }],
        pendingTwin: ["one", { cancels: 1, logs: /Cancelling job 2/ }],
        twinInUse: ["one", { cancels: 1, logs: /Cancelling job 1/ }],
        stepBegins: "inUse",
        strangerSubmits: "besideAnother",
        otherFleetSubmits: "besideAnother",
        commentsRewritten: ["unmarked", { submits: 1 }],
      },
    },
    inUse: { shows: RUNNING, on: { twin: ["inUse", { cancels: 1 }], twinInUse: "bothInUse" } },
    bothInUse: {
      shows: { ...RUNNING, jobs: ["dev running", "dev-draining running"] },
      on: { tenMinutes: "bothInUse" },
    },
    besideAnother: {
      shows: { ...RUNNING, jobs: ["dev running", "dev running"] },
      on: { tenMinutes: "besideAnother", pause: ["onlyTheOther", { cancels: 1 }] },
    },
    onlyTheOther: { shows: { allocation: "stopped Paused", jobs: ["dev running"] }, on: {} },
    unmarked: {
      shows: RUNNING,
      on: { anHour: ["unmarked", { submits: 1, cancels: 1 }], stop: ["stopped", { cancels: 1 }] },
    },
    stopped: { shows: STOPPED, on: {} },
  },
});

const ADOPTED = { allocation: "running Adopted", jobs: ["dev running"] };

export const adoption = defineModel({
  id: "a job that something else made",
  spec,
  given: (s) => s.cluster.addJob({ name: "dev", size: { timeMs: 30 * MINUTE } }),
  events: {
    ...allocation,
    nearsLimit: (s) => s.advance(15 * MINUTE),
    adoptedJobEnds: (s) => s.waitUntil(s.job("dev").endsAt! + 2 * MINUTE),
  },
  initial: "adopted",
  states: {
    adopted: {
      shows: ADOPTED,
      on: {
        edit: "adopted",
        loseStateFolder: "adopted",
        pause: "paused",
        removeFromSpec: "leaving",
        nearsLimit: ["succeeded", { submits: 1 }],
        scancel: ["ours", { submits: 1 }],
        restart: ["ours", { cancels: 1, submits: 1 }],
        stop: ["stopped", { cancels: 1 }],
      },
    },
    succeeded: {
      shows: { ...RUNNING, jobs: ["dev running", "dev-next running"] },
      on: { tenMinutes: "succeeded", adoptedJobEnds: "ours" },
    },
    paused: {
      shows: { allocation: "stopped Paused", jobs: ["dev running"] },
      on: { resume: "adopted", stop: ["stopped", { cancels: 1 }] },
    },
    leaving: { shows: ADOPTED, on: { tenSeconds: "left" } },
    left: { shows: { jobs: ["dev running"] }, on: { tenMinutes: "left" } },
    ours: { shows: RUNNING, on: {} },
    stopped: { shows: STOPPED, on: {} },
  },
});
