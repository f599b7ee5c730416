import { MINUTE } from "../../../src/system/clock.ts";
import { worker } from "../events.ts";
import { WORKER_RUNNING, WORKER_STOPPED } from "../expectations.ts";
import { defineModel } from "../model.ts";

const spec = { workers: { web: { command: ["./serve"], stopGrace: "10s" } } };

export const workerLife = defineModel({
  id: "a worker's life",
  spec,
  events: {
    ...worker,
    exitsCleanly: (s) => s.hosts.exit("web", 0),
    exitsLeavingChildren: (s) => s.hosts.exit("web", 1, { leaveChildren: true }),
    paneKilled: (s) => s.hosts.killPane("web"),
    paneKilledLeavingChildren: (s) => s.hosts.killPane("web", { leaveStrays: true }),
    serverKilled: (s) => s.hosts.killServer("login1"),
    ignoresTerm: (s) => s.hosts.ignoreTerm("web"),
    async tmuxFails(s) {
      s.hosts.failTmux("login1");
      await s.look();
    },
    tmuxFailsUnseen(s) {
      s.hosts.failTmux("login1");
      worker.edit(s);
    },
    async tmuxRecovers(s) {
      s.hosts.failTmux("login1", false);
      await s.advance(2 * MINUTE);
    },
  },
  initial: "running",
  states: {
    running: {
      shows: WORKER_RUNNING,
      on: {
        anHour: "running",
        start: "running",
        loseStateFolder: "running",
        crash: ["running", { starts: 1, logs: /exited with code 1/ }],
        exitsCleanly: ["running", { starts: 1, logs: /exited with code 0/ }],
        exitsLeavingChildren: ["running", { starts: 1 }],
        paneKilled: ["running", { starts: 1 }],
        paneKilledLeavingChildren: ["running", { starts: 1 }],
        serverKilled: ["running", { starts: 1 }],
        edit: ["running", { starts: 1 }],
        restart: ["running", { starts: 1 }],
        stop: "stopped",
        pause: "paused",
        removeFromSpec: "leaving",
        ignoresTerm: "stubborn",
        tmuxFails: "unknown",
        tmuxFailsUnseen: "stopFailing",
      },
    },
    stubborn: { shows: WORKER_RUNNING, on: { stop: "inGrace" } },
    inGrace: {
      shows: { ...WORKER_RUNNING, workers: ["web stopping Stopping"] },
      on: { tenSeconds: "stopped" },
    },
    stopFailing: {
      shows: { workers: ["web stopping Stopping"], processes: ["web on login1, outdated"] },
      says: /tmux did not answer/,
      fleeting: true,
      on: { tmuxRecovers: ["running", { starts: 1 }] },
    },
    unknown: {
      shows: { ...WORKER_RUNNING, workers: ["web unknown Unseen"] },
      on: { tenMinutes: "unknown", tmuxRecovers: "running" },
    },
    stopped: {
      shows: WORKER_STOPPED,
      on: {
        anHour: "stopped",
        edit: "stopped",
        stop: "stopped",
        start: ["running", { starts: 1 }],
        tmuxFails: "stoppedUnknown",
      },
    },
    stoppedUnknown: { shows: { workers: ["web unknown Unseen"] }, on: { tmuxRecovers: "stopped" } },
    paused: { shows: { workers: ["web stopped Paused"] }, on: { resume: ["running", { starts: 1 }] } },
    leaving: {
      shows: WORKER_RUNNING,
      says: /unchanged for 10 s/,
      on: { restoreSpec: "running", tenSeconds: "removed" },
    },
    removed: { shows: {}, on: { restoreSpec: ["running", { starts: 1 }] } },
  },
});
