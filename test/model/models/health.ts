import type { Health } from "../../../src/launch/types.ts";
import { SECOND } from "../../../src/system/clock.ts";
import { worker } from "../events.ts";
import { WORKER_STOPPED } from "../expectations.ts";
import { defineModel } from "../model.ts";
import type { Scene } from "../scene.ts";

const EVERY_MS = 30 * SECOND;

const reports = (state: Health["state"]) => (s: Scene) => {
  s.launcher.setHealth("web", state);
  return s.advance(EVERY_MS);
};

const running = (reason: string, process = "web on login1") => ({
  workers: [`web running ${reason}`],
  processes: [process],
});

export const health = defineModel({
  id: "a Cursor worker's health",
  spec: { workers: { web: { cursor: true, health: { every: "30s", failures: 3 } } } },
  events: {
    ...worker,
    getsBusy: reports("busy"),
    disconnects: reports("disconnected"),
    probeFails: reports("failing"),
    givesNoAnswer: reports("unknown"),
    async staysSoUntilRestarted(s) {
      const { pid } = s.hosts.processes("web")[0]!;
      while (s.hosts.processes("web")[0]?.pid === pid) await s.advance(SECOND);
      s.launcher.setHealth("web", "idle");
    },
  },
  initial: "idle",
  states: {
    idle: {
      shows: running("Healthy"),
      on: {
        tenMinutes: "idle",
        getsBusy: "busy",
        disconnects: "disconnected",
        probeFails: "failing",
        givesNoAnswer: "unknown",
        edit: ["idle", { starts: 1 }],
        stop: "stopped",
      },
    },
    busy: {
      shows: running("Busy"),
      on: {
        tenMinutes: "busy",
        getsIdle: "idle",
        edit: "editWaits",
        restart: "restartWaits",
        stop: "stopWaits",
        removeFromSpec: "leaving",
        stopByForce: "stopped",
      },
    },
    editWaits: {
      shows: running("Busy", "web on login1, outdated"),
      says: /The edit waits until it is not busy/,
      on: {
        tenMinutes: "editWaits",
        loseStateFolder: "editWaits",
        restoreSpec: "busy",
        getsIdle: ["idle", { starts: 1 }],
        crash: ["busy", { starts: 1 }],
      },
    },
    restartWaits: {
      shows: running("Busy"),
      says: /The restart waits/,
      on: { getsIdle: ["idle", { starts: 1 }], crash: ["busy", { starts: 1 }] },
    },
    stopWaits: {
      shows: running("Busy"),
      says: /Stopping it waits/,
      on: { start: "busy", getsIdle: "stopped", crash: "stopped", stopByForce: "stopped" },
    },
    // Its probe has left the spec with it.
    leaving: { shows: running("Started"), on: { aMinute: "removalWaits" } },
    removalWaits: { shows: running("Busy"), says: /Removing it waits/, on: { getsIdle: "removed" } },
    disconnected: {
      shows: running("Disconnected"),
      on: {
        getsIdle: "idle",
        staysSoUntilRestarted: ["idle", { starts: 1, logs: /disconnected in 3 probes/ }],
      },
    },
    failing: {
      shows: running("ProbeFailing"),
      on: { getsIdle: "idle", staysSoUntilRestarted: ["idle", { starts: 1, logs: /failing in 3 probes/ }] },
    },
    unknown: {
      shows: running("HealthUnknown"),
      on: { tenMinutes: "unknown", getsIdle: "idle", stop: "stopWaitsForAnswer" },
    },
    stopWaitsForAnswer: {
      shows: running("HealthUnknown"),
      says: /--force/,
      on: { tenMinutes: "stopWaitsForAnswer", stopByForce: "stopped" },
    },
    stopped: { shows: WORKER_STOPPED, on: {} },
    removed: { shows: {}, on: {} },
  },
});
