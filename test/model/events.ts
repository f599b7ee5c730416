import { HOUR, MINUTE, SECOND } from "../../src/system/clock.ts";
import type { Scene } from "./scene.ts";

/** Things that happen in many models. The allocation is always `dev`, and the worker `web`. */

export const time = {
  tenSeconds: (s: Scene) => s.advance(10 * SECOND),
  aMinute: (s: Scene) => s.advance(MINUTE),
  tenMinutes: (s: Scene) => s.advance(10 * MINUTE),
  anHour: (s: Scene) => s.advance(HOUR),
};

function commandsFor(name: string) {
  return {
    start: (s: Scene) => s.request({ type: "start", name, force: false }),
    stop: (s: Scene) => s.request({ type: "stop", name, force: false }),
    stopByForce: (s: Scene) => s.request({ type: "stop", name, force: true }),
    restart: (s: Scene) => s.request({ type: "restart", name, force: false }),
    pause: (s: Scene) => s.request({ type: "pause", force: false }),
    resume: (s: Scene) => s.request({ type: "resume" }),
    down: (s: Scene) => s.request({ type: "down", force: false }),
    removeFromSpec: (s: Scene) => s.edit(name, undefined),
    restoreSpec: (s: Scene) => s.restoreSpec(),
    loseStateFolder: (s: Scene) => s.loseState(),
  };
}

export const closeQueue = (s: Scene) => s.cluster.closeQueue();

export const exec = (s: Scene, needsMs = 0) =>
  s.request({ type: "demand", allocation: "dev", needsMs, first: true });

export const allocation = {
  ...time,
  ...commandsFor("dev"),
  exec,
  /** Starts what waits now. What is submitted later waits again. */
  grant(s: Scene) {
    s.cluster.openQueue();
    s.cluster.closeQueue();
  },
  scancel: (s: Scene) => s.cluster.endJob(s.job("dev").id, "cancelled"),
  adminCancels: (s: Scene) => s.cluster.endJob(s.job("dev").id, "cancelled", "root"),
  timeLimit: (s: Scene) => s.waitUntil(s.job("dev").endsAt!),
  stepBegins: (s: Scene) => s.beginStep(s.job("dev").id),
  async stepEnds(s: Scene) {
    s.endSteps();
    await s.advance(MINUTE);
  },
  shortStep: (s: Scene) => s.cluster.runStep(s.job("dev").id),
  edit: (s: Scene) => s.edit("dev", { cpus: s.nextNumber() }),
  /** Nothing tells the watcher of it, so it takes a look. */
  strangerSubmits(s: Scene) {
    s.cluster.addJob({ name: "dev" });
    return s.look();
  },
};

export const worker = {
  ...time,
  ...commandsFor("web"),
  crash: (s: Scene) => s.hosts.exit("web", 1),
  edit: (s: Scene) => s.edit("web", { env: { VERSION: s.nextNumber() } }),
  getsBusy: (s: Scene) => s.launcher.setHealth("web", "busy"),
  async getsIdle(s: Scene) {
    s.launcher.setHealth("web", "idle");
    await s.advance(30 * SECOND);
  },
};
