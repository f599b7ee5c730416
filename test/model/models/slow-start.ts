import { MINUTE, SECOND } from "../../../src/system/clock.ts";
import { worker } from "../events.ts";
import { WORKER_RUNNING, WORKER_STOPPED } from "../expectations.ts";
import { defineModel } from "../model.ts";

const EXTERNAL = { workers: ["web external External"], processes: ["web on login1, external"] };

export const slowStart = defineModel({
  id: "a long clone, and a session made by something else",
  spec: { workers: { web: { cursor: true } } },
  given: (s) => s.launcher.delay("web", 30 * SECOND),
  events: {
    ...worker,
    async sessionAppears(s) {
      s.hosts.addExternal("web", "login1");
      await s.look();
      await s.advance(MINUTE);
    },
    async sessionEnds(s) {
      s.hosts.removeExternal("web");
      await s.look();
    },
  },
  initial: "cloning",
  states: {
    cloning: {
      shows: { workers: ["web starting Preparing"] },
      on: {
        aMinute: ["running", { starts: 1 }],
        edit: "cloning",
        stop: "stopped",
        sessionAppears: "external",
      },
    },
    external: {
      shows: EXTERNAL,
      says: /reconcile restart web/,
      on: {
        tenMinutes: "external",
        pause: "external",
        restart: "cloning",
        sessionEnds: "cloning",
        stop: "stopped",
        removeFromSpec: "leaving",
      },
    },
    leaving: { shows: EXTERNAL, fleeting: true, on: { tenSeconds: "left" } },
    left: { shows: { processes: EXTERNAL.processes }, on: {} },
    running: { shows: { ...WORKER_RUNNING, workers: ["web running Healthy"] }, on: {} },
    stopped: { shows: WORKER_STOPPED, on: { aMinute: "stopped" } },
  },
});
