import { MINUTE, SECOND } from "../../../src/system/clock.ts";
import { worker } from "../events.ts";
import { WORKER_RUNNING, WORKER_STOPPED } from "../expectations.ts";
import { defineModel } from "../model.ts";

const spec = { workers: { web: { command: ["./serve"], stopGrace: "10s" } } };

export const failingWorkers = defineModel({
  id: "a worker that cannot run",
  spec,
  events: {
    ...worker,
    async keepsCrashing(s) {
      s.hosts.crashOnStart("web", 1);
      worker.crash(s);
      await s.advance(MINUTE);
    },
    async programVanishes(s) {
      s.hosts.crashOnStart("web", 127, "./serve: not found");
      await worker.restart(s);
    },
    async loginExpires(s) {
      s.launcher.block("web", "NotLoggedIn");
      await worker.restart(s);
    },
    paneWillNotOpen: async (s) => {
      await worker.stop(s);
      s.launcher.delay("web", SECOND);
      await worker.start(s);
      s.hosts.failTmux("login1");
      await s.advance(SECOND);
      s.launcher.delay("web", 0);
    },
    mended(s) {
      s.hosts.crashOnStart("web", false);
      s.hosts.failTmux("login1", false);
      s.launcher.unblock("web");
      return s.advance(5 * MINUTE);
    },
    logCatchesUp: (s) => s.hosts.crashOnStart("web", 127, "sh: 1: ./serve: No such file"),
    mendedByEdit(s) {
      s.hosts.crashOnStart("web", false);
      worker.edit(s);
    },
    async mendedAndStarted(s) {
      s.hosts.crashOnStart("web", false);
      await worker.start(s);
    },
  },
  initial: "running",
  states: {
    running: {
      shows: WORKER_RUNNING,
      on: {
        keepsCrashing: ["crashing", { starts: [6, 10], alerts: 1 }],
        programVanishes: ["missing", { starts: 1, alerts: 1 }],
        loginExpires: ["blocked", { alerts: 1 }],
        paneWillNotOpen: "noPane",
      },
    },
    crashing: {
      shows: { workers: ["web backoff Exited"] },
      says: /times in a row/,
      on: {
        anHour: ["crashing", { starts: [12, 20] }],
        mended: ["running", { starts: 1 }],
        mendedByEdit: ["running", { starts: 1 }],
        mendedAndStarted: ["running", { starts: 1 }],
        stop: "stopped",
      },
    },
    missing: {
      shows: { workers: ["web stalled ProgramMissing"] },
      says: /serve: not found/,
      on: {
        aMinute: "missing",
        logCatchesUp: "missingWithLateWords",
        tenMinutes: ["missing", { starts: 2 }],
        mended: ["hasProgramAgain", { starts: 1 }],
        mendedByEdit: ["running", { starts: 1 }],
        mendedAndStarted: ["running", { starts: 1 }],
        stop: "stopped",
      },
    },
    missingWithLateWords: {
      shows: { workers: ["web stalled ProgramMissing"] },
      says: /No such file/,
      on: {},
    },
    hasProgramAgain: {
      shows: WORKER_RUNNING,
      on: { programVanishes: ["missing", { starts: 1, alerts: 1 }] },
    },
    loggedInAgain: { shows: WORKER_RUNNING, on: { loginExpires: ["blocked", { alerts: 1 }] } },
    blocked: {
      shows: { workers: ["web stalled NotLoggedIn"] },
      on: { tenMinutes: "blocked", mended: ["loggedInAgain", { starts: 1 }], stop: "stopped" },
    },
    noPane: {
      shows: { workers: ["web backoff StartFailed"] },
      says: /tmux did not answer/,
      fleeting: true,
      on: { mended: ["running", { starts: 1 }] },
    },
    stopped: { shows: WORKER_STOPPED, on: { tenMinutes: "stopped" } },
  },
});
