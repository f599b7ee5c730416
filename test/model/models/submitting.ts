import type { Refusal } from "../../../src/simulator/controller.ts";
import { MINUTE, SECOND } from "../../../src/system/clock.ts";
import { allocation } from "../events.ts";
import { RUNNING, STOPPED } from "../expectations.ts";
import { defineModel } from "../model.ts";
import type { Scene } from "../scene.ts";

/** The job is cancelled, so that its replacement meets the trouble. */
const meets = (trouble: (s: Scene) => unknown) => (s: Scene) => {
  trouble(s);
  allocation.scancel(s);
};

const refusal = (outcome: Refusal["outcome"], message: string) =>
  meets((s) => s.cluster.refuseSubmits({ outcome, message }));

const UNSURE = { allocation: "requesting Requesting" };

export const submitErrors = defineModel({
  id: "submits that fail",
  spec: { allocations: { dev: { gpus: 1, time: "12h" } } },
  events: {
    ...allocation,
    refused: refusal("refused", "Invalid account"),
    limitReached: refusal("limit", "QOSMaxSubmitJobPerUserLimit"),
    unreachable: refusal("unreachable", "Unable to contact slurm controller"),
    timesOutAndArrives: meets((s) => s.cluster.unclearSubmit(8 * SECOND)),
    timesOutAndIsLost: meets((s) => s.cluster.unclearSubmit("never")),
    diskFills: meets((s) => (s.store.writable = false)),
    watcherDiesInSubmit: meets(killWatcherInNextSubmit),
    async diskClears(s) {
      s.store.writable = true;
      await s.advance(MINUTE);
    },
    async mended(s) {
      s.cluster.acceptSubmits();
      await s.advance(5 * MINUTE);
    },
    mendedByEdit(s) {
      s.cluster.acceptSubmits();
      allocation.edit(s);
    },
    async arrivesAndFails(s) {
      while (s.cluster.liveJobs.length === 0) await s.advance(10);
      s.cluster.endJob(s.job("dev").id, "failed");
    },
    async removed(s) {
      allocation.removeFromSpec(s);
      await s.advance(10 * SECOND);
    },
  },
  initial: "running",
  states: {
    running: {
      shows: RUNNING,
      on: {
        refused: ["refused", { submits: 1, alerts: 1 }],
        limitReached: ["atLimit", { submits: [1, 4] }],
        unreachable: ["unreachable", { submits: [1, 4] }],
        timesOutAndArrives: ["onItsWay", { submits: 1 }],
        timesOutAndIsLost: ["lost", { submits: 1 }],
        diskFills: ["diskFull", { alerts: [1, 2] }],
        watcherDiesInSubmit: ["running", { submits: 1 }],
      },
    },
    refused: {
      shows: { allocation: "stalled Refused" },
      says: /Invalid account/,
      on: {
        tenMinutes: "refused",
        anHour: ["refused", { submits: 1 }],
        start: ["refused", { submits: 1 }],
        mendedByEdit: ["running", { submits: 1 }],
        stop: "stopped",
      },
    },
    atLimit: {
      shows: { allocation: "recreate SubmitLimit" },
      says: /QOSMaxSubmitJobPerUserLimit/,
      on: {
        anHour: ["atLimit", { submits: [12, 25] }],
        restart: ["atLimit", { submits: [1, 4] }],
        mended: ["running", { submits: 1 }],
        stop: "stopped",
        strangerSubmits: "adopted",
      },
    },
    unreachable: {
      shows: { allocation: "recreate SlurmUnreachable" },
      on: { tenMinutes: ["unreachable", { submits: [5, 12] }], mended: ["running", { submits: 1 }] },
    },
    onItsWay: {
      shows: UNSURE,
      says: /Slurm has not yet confirmed it/,
      on: { aMinute: "running", arrivesAndFails: ["running", { submits: 1 }], stop: "stoppedUnsure" },
    },
    stoppedUnsure: { shows: UNSURE, on: { aMinute: ["stopped", { cancels: 1 }] } },
    lost: {
      shows: UNSURE,
      on: { tenSeconds: "lost", aMinute: ["running", { submits: 1, logs: /never reached the queue/ }] },
    },
    diskFull: {
      shows: UNSURE,
      says: /state folder cannot be written/,
      fleeting: true,
      on: { aMinute: "diskFull", diskClears: ["running", { submits: 1 }], removed: "removed" },
    },
    adopted: { shows: { ...RUNNING, allocation: "running Adopted" }, on: { tenMinutes: "adopted" } },
    stopped: { shows: STOPPED, on: { anHour: "stopped" } },
    removed: { shows: {}, fleeting: true, on: {} },
  },
});

function killWatcherInNextSubmit(s: Scene): void {
  s.observers.push({
    after({ type }) {
      if (type === "submit") s.restartWatcher();
    },
  });
}
