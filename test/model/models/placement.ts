import { MINUTE, SECOND } from "../../../src/system/clock.ts";
import { allocation, closeQueue, worker } from "../events.ts";
import { PENDING, RUNNING, STOPPED, WORKER_RUNNING, WORKER_STOPPED } from "../expectations.ts";
import { defineModel } from "../model.ts";

const WAITING = { workers: ["web waiting NoAllocation"] };
const inJob = (name: string, reason = "Healthy") => ({
  workers: [`web running ${reason}`],
  processes: [`web in ${name}`],
});
const TWO_JOBS = { ...RUNNING, jobs: ["dev running", "dev-draining running"] };

export const placedWorkers = defineModel({
  id: "a worker in an allocation",
  spec: {
    allocations: { dev: { mode: "on-demand", time: "1h", renewBefore: "20m", releaseAfterIdle: "15m" } },
    workers: { web: { cursor: true, allocation: "dev" } },
  },
  given: closeQueue,
  events: {
    ...allocation,
    crash: worker.crash,
    async getsBusy(s) {
      worker.getsBusy(s);
      await s.advance(MINUTE);
    },
    getsIdle: (s) => worker.getsIdle(s),
    stopWorker: worker.stop,
    startWorker: worker.start,
    halfAnHour: (s) => s.advance(30 * MINUTE),
    async stopFails(s) {
      s.cluster.setOutage(true);
      await worker.stop(s);
      worker.getsBusy(s);
      s.cluster.setOutage(false);
      await s.advance(MINUTE);
    },
    paneKilled: (s) => s.hosts.killPane("web", { leaveStrays: true }),
    async renewed(s) {
      await s.waitUntil(s.job("dev").endsAt! - 19 * MINUTE);
      allocation.grant(s);
    },
  },
  initial: "waiting",
  states: {
    waiting: {
      shows: { ...PENDING, ...WAITING },
      on: { anHour: "waiting", grant: ["running", { starts: 1 }] },
    },
    running: {
      shows: { ...RUNNING, ...inJob("dev") },
      on: {
        halfAnHour: "running",
        loseStateFolder: "running",
        getsBusy: "busy",
        crash: ["running", { starts: 1 }],
        paneKilled: ["running", { starts: 1 }],
        // It may be started once more in the old job, before that job's end is heard of.
        scancel: ["waiting", { submits: 1, starts: [0, 1] }],
        renewed: ["moved", { submits: 1, starts: 1 }],
        restart: ["waiting", { cancels: 1, submits: 1 }],
        stop: ["allocationStopped", { cancels: 1 }],
        stopWorker: "workerStopped",
        stopFails: "stopWaits",
      },
    },
    stopWaits: {
      shows: { ...RUNNING, ...inJob("dev", "Busy") },
      says: /Stopping it waits until it is not busy/,
      on: { getsIdle: "workerStopped" },
    },
    busy: {
      shows: { ...RUNNING, ...inJob("dev", "Busy") },
      on: { renewed: ["moveWaits", { submits: 1 }] },
    },
    moveWaits: {
      shows: { ...TWO_JOBS, ...inJob("dev-draining", "Busy") },
      says: /Leaving its old job waits until it is not busy/,
      on: { tenMinutes: "moveWaits", getsIdle: ["moved", { starts: 1 }] },
    },
    moved: { shows: { ...TWO_JOBS, ...inJob("dev") }, on: { tenMinutes: ["running", { cancels: 1 }] } },
    allocationStopped: { shows: { ...STOPPED, ...WAITING }, on: { start: ["waiting", { submits: 1 }] } },
    workerStopped: {
      shows: { ...RUNNING, ...WORKER_STOPPED },
      on: { startWorker: ["running", { starts: 1 }], halfAnHour: ["released", { cancels: 1 }] },
    },
    released: {
      shows: { allocation: "idle NotNeeded", ...WORKER_STOPPED },
      on: { startWorker: ["waiting", { submits: 1 }] },
    },
  },
});

const HERE = { ...WORKER_RUNNING, processes: ["web on login2"] };

export const twoHosts = defineModel({
  id: "two login nodes",
  spec: { workers: { web: { command: ["./serve"] } } },
  events: {
    ...worker,
    watcherMoves: (s) => s.restartWatcher("login2"),
    async crashUnheard(s) {
      worker.crash(s);
      await s.advance(2 * MINUTE);
    },
    hostLost: (s) => s.hosts.loseHost("login1"),
    hostFreezes: (s) => s.hosts.freezeHost("login1"),
    async silenceNoticed(s) {
      await s.advance(45 * SECOND);
      await s.look();
    },
    async hostThaws(s) {
      s.hosts.restoreHost("login1");
      await s.look();
    },
    async loseStateFolder(s) {
      s.loseState();
      await s.advance(5 * SECOND);
    },
    async backOnRecord(s) {
      s.hosts.restoreHost("login1");
      await s.advance(3 * MINUTE);
    },
    async backOnRecordExited(s) {
      s.hosts.restoreHost("login1");
      s.hosts.exit("web", 1, { leaveChildren: true, on: "login1" });
      await s.advance(3 * MINUTE);
    },
    async takeover(s) {
      await s.request({ type: "pass", takeover: true });
      await s.advance(30 * SECOND);
    },
  },
  initial: "oneHost",
  states: {
    oneHost: { shows: WORKER_RUNNING, on: { watcherMoves: "elsewhere" } },
    elsewhere: {
      shows: WORKER_RUNNING,
      on: {
        anHour: "elsewhere",
        loseStateFolder: "elsewhere",
        stop: "stopped",
        hostLost: "silent",
        hostFreezes: "frozen",
        crashUnheard: ["here", { starts: 1 }],
        edit: ["here", { starts: 1 }],
        takeover: ["here", { starts: 1 }],
      },
    },
    silent: {
      shows: { workers: WORKER_RUNNING.workers },
      on: { tenSeconds: "silent", tenMinutes: ["here", { starts: 1 }], takeover: ["here", { starts: 1 }] },
    },
    frozen: {
      shows: { ...WORKER_RUNNING, processes: ["web on login1, frozen"] },
      on: { hostThaws: "elsewhere", silenceNoticed: "doubted", tenMinutes: ["replaced", { starts: 1 }] },
    },
    doubted: {
      shows: { workers: ["web unknown HostSilent"], processes: ["web on login1, frozen"] },
      on: { hostThaws: "elsewhere", tenSeconds: ["replaced", { starts: 1 }] },
    },
    replaced: {
      shows: { ...HERE, processes: ["web on login1, frozen", "web on login2"] },
      on: { hostThaws: "here", loseStateFolder: "forgotten" },
    },
    forgotten: {
      shows: { ...HERE, processes: ["web on login1, frozen", "web on login2"] },
      on: { backOnRecord: "elsewhere", backOnRecordExited: "here" },
    },
    here: { shows: HERE, on: { tenMinutes: "here" } },
    stopped: { shows: WORKER_STOPPED, on: {} },
  },
});
