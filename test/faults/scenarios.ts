import type { Request } from "../../src/state/inbox.ts";
import { MINUTE, SECOND } from "../../src/system/clock.ts";
import { fleetFor, type Shape } from "./fleets.ts";
import type { Stage } from "./stage.ts";

export interface Scenario {
  shape: Partial<Shape>;
  /** Before the watcher starts. */
  prepare?(stage: Stage): void;
  /** Once the fleet has had a few seconds to come up. `ask` repeats a request until a watcher has answered it. */
  play?(stage: Stage, ask: (request: Request) => Promise<void>): unknown;
  /** How long it runs on after that. */
  lastsMs?: number;
  /** What the clean run must come to: the live jobs' names, the workers that run, and the jobs made and cancelled. */
  ends: { jobs: string[]; workers: string[]; made: number; cancelled: number };
}

const ends = (jobs: string[], workers: string[], made: number, cancelled: number) => ({
  jobs,
  workers,
  made,
  cancelled,
});
const DEMAND = { type: "demand", allocation: "gpu", needsMs: 0, first: true } as const;
const WHOLE = { gpu: "always", web: "two", agent: "placed" } as const;
const GPU = { gpu: "always" } as const;

export const SCENARIOS: Record<string, Scenario> = {
  "first start": { shape: WHOLE, ends: ends(["gpu"], ["agent", "web", "web-2"], 1, 0) },
  "first start with sbatch": { shape: { gpu: "batch" }, ends: ends(["gpu"], [], 1, 0) },
  "a submit that times out and arrives": {
    shape: GPU,
    prepare: (s) => s.cluster.unclearSubmit(8 * SECOND),
    ends: ends(["gpu"], [], 1, 0),
  },
  "a lane that refuses": {
    shape: GPU,
    prepare: (s) => s.cluster.refuseSubmits({ outcome: "refused", lane: "gfx942-mi300x" }),
    ends: ends(["gpu"], [], 1, 0),
  },
  replacement: {
    shape: GPU,
    play: (s) => s.cluster.endJob("1", "preempted"),
    ends: ends(["gpu"], [], 2, 0),
  },
  "another user's cancel": {
    shape: GPU,
    play: (s) => s.cluster.endJob("1", "cancelled", "root"),
    ends: ends([], [], 1, 0),
  },
  renewal: { shape: { gpu: "early" }, lastsMs: 9 * MINUTE, ends: ends(["gpu"], [], 2, 1) },
  "renewal under a running step": {
    shape: GPU,
    play: (s) => s.cluster.startStep("1"),
    lastsMs: 11 * MINUTE,
    ends: ends(["gpu"], [], 2, 0),
  },
  "renewal with one job allowed": {
    shape: GPU,
    prepare: (s) => s.cluster.setLimits({ maxJobs: 1 }),
    lastsMs: 11 * MINUTE,
    ends: ends(["gpu"], [], 2, 0),
  },
  "renewal with one submit allowed": {
    shape: { gpu: "batch" },
    prepare: (s) => s.cluster.setLimits({ maxSubmitJobs: 1 }),
    lastsMs: 11 * MINUTE,
    ends: ends(["gpu"], [], 2, 0),
  },
  "renewal of an adopted job": {
    shape: GPU,
    prepare: (s) => s.cluster.addJob({ name: "gpu", size: { timeMs: 4 * MINUTE } }),
    lastsMs: 5 * MINUTE,
    ends: ends(["gpu"], [], 1, 0),
  },
  "a duplicate": { shape: GPU, play: (s) => s.cluster.addTwin("1"), ends: ends(["gpu"], [], 1, 1) },
  "lane switch": {
    shape: { gpu: "paid" },
    prepare: (s) => s.cluster.closeQueue({ partition: "spare" }),
    lastsMs: 4 * MINUTE,
    ends: ends(["gpu"], [], 2, 1),
  },
  "idle release": {
    shape: { gpu: "onDemand" },
    async play(s, ask) {
      // As `exec` does, it says so again for as long as it waits.
      while (s.cluster.jobs.length === 0) {
        await ask(DEMAND);
        await s.advance(5 * SECOND);
      }
    },
    lastsMs: 5 * MINUTE,
    ends: ends([], [], 1, 1),
  },
  "edit of a pending job": {
    shape: GPU,
    prepare: (s) => s.cluster.closeQueue(),
    play: (s) => s.apply(fleetFor({ gpu: "batch" })),
    ends: ends(["gpu"], [], 2, 1),
  },
  removal: { shape: WHOLE, play: (s) => s.apply(fleetFor({})), ends: ends([], [], 1, 1) },
  "stop of an allocation": {
    shape: { gpu: "always", web: "placed" },
    play: (_, ask) => ask({ type: "stop", name: "gpu", force: false }),
    ends: ends([], [], 1, 1),
  },
  "pause and resume": {
    shape: { gpu: "always", web: "one" },
    play: (s, ask) => ask({ type: "pause", until: s.clock.now() + 30 * SECOND, force: false }),
    ends: ends(["gpu"], ["web"], 2, 1),
  },
  down: {
    shape: WHOLE,
    play: (_, ask) => ask({ type: "down", force: false }),
    ends: ends([], [], 1, 1),
  },
  "worker restart": {
    shape: { web: "one" },
    play: (s) => s.hosts.exit("web", 1, { leaveChildren: true }),
    ends: ends([], ["web"], 0, 0),
  },
  "rolling edit": {
    shape: { web: "two", agent: "beside" },
    prepare: (s) => s.hosts.ignoreTerm("web"),
    play: (s) => s.apply(fleetFor({ web: "edited", agent: "edited" })),
    ends: ends([], ["agent", "web", "web-2"], 0, 0),
  },
  "edit of a busy agent": {
    shape: { agent: "beside" },
    prepare: (s) => s.launcher.setHealth("agent", "busy"),
    async play(s) {
      s.apply(fleetFor({ agent: "edited" }));
      await s.advance(5 * SECOND);
      s.launcher.setHealth("agent", "idle");
    },
    ends: ends([], ["agent"], 0, 0),
  },
  "placed worker moves to the successor": {
    shape: { gpu: "early", web: "placed" },
    lastsMs: 9 * MINUTE,
    ends: ends(["gpu"], ["web"], 2, 1),
  },
  "lost state": {
    shape: WHOLE,
    play: (s) => s.loseState(),
    ends: ends(["gpu"], ["agent", "web", "web-2"], 1, 0),
  },
};
