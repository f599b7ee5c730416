import { MINUTE } from "../../../src/system/clock.ts";
import { allocation } from "../events.ts";
import { defineModel } from "../model.ts";
import type { Scene } from "../scene.ts";

const fills = (s: Scene, ...partitions: string[]) => {
  for (const partition of partitions) s.cluster.closeQueue({ partition });
};
const frees = (partition: string) => (s: Scene) => s.cluster.openQueue({ partition });
const neverStarts = (partition: string) => (s: Scene) => {
  s.cluster.closeQueue({ partition, reason: "AccountNotAllowed", outlook: "never" });
  return s.advance(2 * MINUTE);
};

/** Slurm's forecast for the lane improves, but it has no room yet. */
const speedsUp = (partition: string) => (s: Scene) => {
  s.cluster.closeQueue({ partition, expectedWaitMs: 20 * MINUTE });
  return s.advance(10 * MINUTE);
};

const pendingOn = (lane: string) => ({ allocation: "pending Resources", jobs: [`dev pending on ${lane}`] });
const runningOn = (lane: string) => ({ allocation: "running Granted", jobs: [`dev running on ${lane}`] });

const lanes = [{ partition: "cpu" }, { partition: "spare" }, { partition: "gpu" }];

export const laneChoice = defineModel({
  id: "choosing a lane",
  spec: { allocations: { dev: { time: "12h", lanes: lanes.slice(0, 2) } } },
  events: {
    ...allocation,
    firstFills(s) {
      fills(s, "cpu");
      allocation.scancel(s);
    },
    firstRefuses(s) {
      s.cluster.refuseSubmits({ outcome: "refused", lane: "cpu" });
      allocation.scancel(s);
    },
    firstAtLimit(s) {
      s.cluster.refuseSubmits({ outcome: "limit", lane: "cpu" });
      allocation.scancel(s);
    },
    allRefuse(s) {
      s.cluster.refuseSubmits({ outcome: "refused" });
      allocation.scancel(s);
    },
  },
  initial: "first",
  states: {
    first: {
      shows: runningOn("cpu"),
      on: {
        firstFills: ["second", { submits: 1 }],
        firstRefuses: ["second", { submits: 2, logs: /Passing over lane cpu/ }],
        firstAtLimit: ["second", { submits: 2, logs: /Passing over lane cpu/ }],
        allRefuse: ["refused", { submits: 2, alerts: 1 }],
      },
    },
    second: { shows: runningOn("spare"), on: { anHour: "second" } },
    refused: { shows: { allocation: "stalled Refused" }, on: { tenMinutes: "refused" } },
  },
});

export const laneSwitching = defineModel({
  id: "a starved request",
  spec: { allocations: { dev: { time: "12h", switchLaneAfter: "10m", lanes } } },
  given: (s) => fills(s, "cpu", "spare", "gpu"),
  events: {
    ...allocation,
    firstFrees: frees("cpu"),
    secondFrees: frees("spare"),
    thirdFrees: frees("gpu"),
    secondSpeedsUp: speedsUp("spare"),
    firstNeverStarts: neverStarts("cpu"),
    async heldAndReleased(s) {
      s.cluster.closeQueue({ partition: "cpu", reason: "JobHeldAdmin", outlook: "held" });
      await s.look();
      fills(s, "cpu");
      await s.look();
    },
    secondNeverStarts: neverStarts("spare"),
  },
  initial: "starved",
  states: {
    starved: {
      shows: pendingOn("cpu"),
      on: {
        anHour: "starved",
        heldAndReleased: ["released", { alerts: 1 }],
        firstFrees: "onFirst",
        secondFrees: "roomElsewhere",
        secondSpeedsUp: ["onTwoLanes", { submits: 1 }],
        firstNeverStarts: ["movedOn", { cancels: 1, submits: 1 }],
      },
    },
    released: { shows: pendingOn("cpu"), on: { secondSpeedsUp: ["onTwoLanes", { submits: 1 }] } },
    roomElsewhere: {
      shows: pendingOn("cpu"),
      on: { aMinute: "roomElsewhere", tenMinutes: ["onSecond", { submits: 1, cancels: 1 }] },
    },
    onTwoLanes: {
      shows: { ...pendingOn("cpu"), jobs: ["dev pending on cpu", "dev-next pending on spare"] },
      on: {
        anHour: "onTwoLanes",
        loseStateFolder: "onTwoLanes",
        firstFrees: ["onFirst", { cancels: 1 }],
        secondFrees: ["onSecond", { cancels: 1 }],
        thirdFrees: "roomOnThird",
        secondNeverStarts: ["starved", { cancels: 1 }],
        scancel: "movedOn",
        stop: ["stopped", { cancels: 2 }],
      },
    },
    roomOnThird: {
      shows: { ...pendingOn("cpu"), jobs: ["dev pending on cpu", "dev-next pending on spare"] },
      on: { tenMinutes: ["onThird", { submits: 1, cancels: 2 }] },
    },
    movedOn: { shows: pendingOn("spare"), on: { secondFrees: "onSecond" } },
    onFirst: { shows: runningOn("cpu"), on: {} },
    onSecond: { shows: runningOn("spare"), on: {} },
    onThird: { shows: runningOn("gpu"), on: {} },
    stopped: { shows: { allocation: "stopped Stopped" }, on: {} },
  },
});

const billed = { partition: "spare", paid: true };

export const paidLanes = defineModel({
  id: "a paid lane",
  spec: { allocations: { dev: { time: "12h", paidAfter: "30m", lanes: [lanes[0], billed] } } },
  given: (s) => fills(s, "cpu"),
  events: {
    ...allocation,
    freeLaneFrees: frees("cpu"),
    neverPay: (s) => s.edit("dev", { paidAfter: "never" }),
    dropFreeLane: (s) => s.edit("dev", { lanes: [billed] }),
  },
  initial: "waiting",
  states: {
    waiting: {
      shows: pendingOn("cpu"),
      on: {
        tenMinutes: "waiting",
        freeLaneFrees: "free",
        neverPay: "thrifty",
        anHour: ["paid", { submits: 1, cancels: 1 }],
        dropFreeLane: ["onlyPaid", { cancels: 1, alerts: 1 }],
      },
    },
    thrifty: { shows: pendingOn("cpu"), on: { anHour: "thrifty" } },
    onlyPaid: {
      shows: { allocation: "stalled Refused" },
      says: /paidAfter/,
      on: { anHour: ["paid", { submits: 1 }] },
    },
    free: { shows: runningOn("cpu"), on: {} },
    paid: { shows: runningOn("spare"), on: { scancel: ["waiting", { submits: 1 }] } },
  },
});
