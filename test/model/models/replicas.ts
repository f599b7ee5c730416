import { MINUTE } from "../../../src/system/clock.ts";
import { worker } from "../events.ts";
import { defineModel } from "../model.ts";

const running = (...names: string[]) => ({
  workers: names.map((name) => `${name} running Started`),
  processes: names.map((name) => `${name} on login1`),
});

export const replicas = defineModel({
  id: "scaling and rolling edits",
  spec: { workers: { web: { command: ["./serve"], replicas: 2 } } },
  events: {
    ...worker,
    scaleUp: (s) => s.edit("web", { replicas: 3 }),
    async scaleDown(s) {
      s.edit("web", { replicas: 1 });
      await s.advance(MINUTE);
    },
    stopSecond: (s) => s.request({ type: "stop", name: "web-2", force: false }),
    async badEdit(s) {
      s.hosts.crashOnStart("web", 1);
      worker.edit(s);
      await s.advance(MINUTE);
    },
    goodEdit(s) {
      s.hosts.crashOnStart("web", false);
      worker.edit(s);
    },
    revert(s) {
      s.hosts.crashOnStart("web", false);
      s.restoreSpec();
    },
  },
  initial: "two",
  states: {
    two: {
      shows: running("web", "web-2"),
      on: {
        scaleUp: ["three", { starts: 1 }],
        scaleDown: "one",
        crash: ["two", { starts: 1 }],
        edit: ["two", { starts: 2 }],
        restart: ["two", { starts: 2 }],
        badEdit: ["rollHalted", { starts: [6, 12], alerts: 1 }],
        stopSecond: "secondStopped",
        stop: "stopped",
      },
    },
    one: { shows: running("web"), on: { scaleUp: ["three", { starts: 2 }] } },
    three: {
      shows: running("web", "web-2", "web-3"),
      on: { edit: ["three", { starts: 3 }], scaleDown: "one" },
    },
    rollHalted: {
      shows: {
        workers: ["web backoff Exited", "web-2 running Started"],
        processes: ["web-2 on login1, outdated"],
      },
      says: /waits until web is ready/,
      on: {
        tenMinutes: ["rollHalted", { starts: [1, 6] }],
        goodEdit: ["two", { starts: 2 }],
        revert: ["two", { starts: 1 }],
      },
    },
    secondStopped: {
      shows: { workers: ["web running Started", "web-2 stopped Stopped"], processes: ["web on login1"] },
      on: { edit: ["secondStopped", { starts: 1 }], start: ["two", { starts: 1 }] },
    },
    stopped: {
      shows: { workers: ["web stopped Stopped", "web-2 stopped Stopped"] },
      on: { start: ["two", { starts: 2 }] },
    },
  },
});
