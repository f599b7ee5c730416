import { MINUTE, SECOND } from "../../src/system/clock.ts";
import type { Call, Ports } from "../support/simulation-ports.ts";
import { fleetFor, PARTS } from "./fleets.ts";
import { HOSTS, pick, type Stage } from "./stage.ts";

/** `a` and `b` are small numbers that choose what it befalls, and how. */
type Action = (stage: Stage, a: number, b: number) => void;

const REPLICAS = ["web", "agent", "web-2"];
const NAMES = ["gpu", "web", "agent", "web-2"];
const CHANGES = ["submit", "cancel", "rename", "start", "rerun", "stop", "disown", "endSteps"] as const;
const LOOKS = ["jobs", "usage", "canceller", "nodes", "estimate"] as const;
const TARGETS: (readonly Call["type"][])[] = [
  CHANGES,
  ["submit"],
  LOOKS,
  ["save", "publish"],
  [...CHANGES, "probe"],
];

function crash(stage: Stage, { watcher }: Ports, downMs: number): void {
  watcher.crash();
  stage.clock.after(downMs, () => stage.ensureWatcher(watcher.host));
}

const downtime = (n: number) => pick([0, SECOND, 20 * SECOND, 6 * MINUTE], n);

const WATCHERS = {
  restart: (s, a) => s.leader?.ports && crash(s, s.leader.ports, downtime(a)),
  crashBefore: (s, a, b) =>
    s.traps.push({ calls: pick(TARGETS, a), skip: b % 3, before: (ports) => crash(s, ports, downtime(b)) }),
  crashAfter: (s, a, b) =>
    s.traps.push({ calls: pick(TARGETS, a), skip: b % 3, after: (ports) => crash(s, ports, downtime(b)) }),
  secondWatcher: (s, a) => s.ensureWatcher(pick(HOSTS, a + 1)),
  freeze(s) {
    const { leader } = s;
    if (leader)
      s.lasting(
        `watcher ${leader.host}`,
        () => leader.freeze(),
        () => leader.thaw(),
      );
  },
  freezeAfter: (s, a, b) =>
    s.traps.push({ calls: pick([CHANGES, LOOKS], a), skip: b % 3, after: () => WATCHERS.freeze(s) }),
  loseState: (s) => s.loseState(),
  fillDisk: (s) =>
    s.lasting(
      "disk",
      () => (s.store.writable = false),
      () => (s.store.writable = true),
    ),
} satisfies Record<string, Action>;

const REPLIES = {
  loseReply: (s, a, b) =>
    s.traps.push({
      calls: pick([CHANGES, LOOKS, ["submit"]], a),
      skip: b % 3,
      before: () => ({ lost: true }),
    }),
  staleReply: (s, a, b) =>
    s.traps.push({
      calls: pick([["jobs"], LOOKS, CHANGES, ["probe", "prepare", "refresh"]], a),
      skip: b % 3,
      before: () => ({ delayMs: pick([300, 3 * SECOND, 20 * SECOND, 50 * SECOND], b) }),
    }),
  emptyListing: (s, a) =>
    s.traps.push({ calls: ["jobs"], skip: a % 3, before: () => ({ empty: !s.listedEmpty }) }),
  unclearSubmit: (s, a) => s.cluster.unclearSubmit(pick([2 * SECOND, "never", 25 * SECOND, 50 * SECOND], a)),
  outage: (s) =>
    s.lasting(
      "outage",
      () => s.cluster.setOutage(true),
      () => s.cluster.setOutage(false),
    ),
  loseWakeUps: (s) =>
    s.lasting(
      "wake-ups",
      () => s.cluster.loseWakeUps(),
      () => s.cluster.loseWakeUps(false),
    ),
} satisfies Record<string, Action>;

const CLUSTER = {
  endJob: (s, a, b) =>
    s.withJob(a, ({ id }) =>
      s.cluster.endJob(id, pick(["cancelled", "preempted", "nodeFailure", "failed"], b)),
    ),
  adminCancel: (s, a) => s.withJob(a, ({ id }) => s.cluster.endJob(id, "cancelled", "root")),
  requeue: (s, a) => s.withJob(a, ({ id }) => s.cluster.requeue(id)),
  suspend: (s, a) =>
    s.withJob(a, ({ id }) =>
      s.lasting(
        `job ${id}`,
        () => s.cluster.suspend(id),
        () => s.cluster.resume(id),
      ),
    ),
  killHolder: (s, a) => s.withJob(a, ({ id }) => s.cluster.killHolder(id)),
  twin: (s, a) => s.withJob(a, ({ id }) => s.cluster.addTwin(id)),
  stranger: (s, a) =>
    s.cluster.addJob({
      name: "gpu",
      fleet: pick([undefined, undefined, "other"], a),
      size: { timeMs: 10 * MINUTE },
    }),
  work: (s, a, b) =>
    s.withJob(a, ({ id }) =>
      s.cluster.runStep(id, "make", pick([5 * MINUTE, 0, 20 * SECOND, 90 * SECOND], b)),
    ),
  closeQueue: (s, a, b) =>
    s.lasting(
      "queue",
      () =>
        s.cluster.closeQueue({
          ...pick([{}, { gpuType: "gfx942-mi300x" }, { partition: "spare" }], a),
          outlook: pick(["clears", "clears", "admin", "never"], b),
        }),
      () => s.cluster.openQueue(),
    ),
  limit: (s, a) =>
    s.lasting(
      "limits",
      () => s.cluster.setLimits(pick([{ maxJobs: 1 }, { maxSubmitJobs: 1 }], a)),
      () => s.cluster.setLimits({}),
    ),
  refuse: (s, a, b) =>
    s.lasting(
      "refusals",
      () =>
        s.cluster.refuseSubmits({
          outcome: pick(["limit", "refused", "unreachable"], a),
          lane: pick([undefined, "gfx942-mi300x", "free"], b),
        }),
      () => s.cluster.acceptSubmits(),
    ),
  accounting: (s, a) =>
    s.lasting(
      "accounting",
      () => s.cluster.setAccounting(pick(["late", "off"], a)),
      () => s.cluster.setAccounting("on"),
    ),
  rewriteComments: (s) =>
    s.lasting(
      "comments",
      () => s.cluster.rewriteComments(),
      () => s.cluster.rewriteComments(false),
    ),
} satisfies Record<string, Action>;

/** For a fault that a flag turns on and off. */
function toggle(
  fault: string,
  set: (stage: Stage, name: string, on: boolean) => void,
  names: readonly string[] = REPLICAS,
): Action {
  return (s, a) => {
    const name = pick(names, a);
    s.lasting(
      `${fault} ${name}`,
      () => set(s, name, true),
      () => set(s, name, false),
    );
  };
}

const WORKERS = {
  exit: (s, a, b) =>
    s.hosts.exit(pick(REPLICAS, a), pick([1, 0, 137, 127], b), { leaveChildren: b % 3 === 2 }),
  killPane: (s, a, b) => s.hosts.killPane(pick(REPLICAS, a), { leaveStrays: b % 2 === 1 }),
  killServer: (s, a, b) => s.hosts.killServer(pick(HOSTS, a), { leaveStrays: b % 2 === 1 }),
  crashLoop: toggle("crashes", (s, name, on) => s.hosts.crashOnStart(name, on && 1)),
  ignoreTerm: toggle("ignores TERM", (s, name, on) => s.hosts.ignoreTerm(name, on)),
  block: toggle("blocked", (s, name, on) => (on ? s.launcher.block(name) : s.launcher.unblock(name))),
  slowClone: toggle("clone", (s, name, on) => s.launcher.delay(name, on ? 20 * SECOND : 0)),
  busy: toggle("health", (s, name, on) => s.launcher.setHealth(name, on ? "busy" : "idle"), ["agent"]),
  unhealthy: toggle("health", (s, name, on) => s.launcher.setHealth(name, on ? "failing" : "idle")),
  external(s) {
    if (s.specs.some(({ fleet }) => fleet.workers.some(({ cursor }) => cursor))) return;
    s.lasting(
      "external",
      () => s.hosts.addExternal("agent", HOSTS[0]),
      () => s.hosts.removeExternal("agent"),
    );
    edit("agent")(s, 1, 0);
  },
  failTmux: toggle("tmux", (s, host, on) => s.hosts.failTmux(host, on), HOSTS),
  freezeHost: toggle(
    "host",
    (s, host, on) => {
      if (on) s.hosts.freezeHost(host);
      else s.hosts.restoreHost(host);
      for (const one of s.watchers) if (one.host === host) one[on ? "freeze" : "thaw"]();
    },
    HOSTS,
  ),
  loseHost: toggle(
    "host",
    (s, host, on) => {
      if (!on) return s.hosts.restoreHost(host);
      for (const one of s.watchers) if (one.host === host) one.crash();
      s.hosts.loseHost(host);
    },
    HOSTS,
  ),
} satisfies Record<string, Action>;

function edit(part: keyof typeof PARTS): Action {
  return (s, a) => {
    s.shape = { ...s.shape, [part]: pick(Object.keys(PARTS[part]), a) };
    s.apply(fleetFor(s.shape));
  };
}

const forced = (n: number) => n % 4 === 3;

const USERS = {
  editGpu: edit("gpu"),
  editWeb: edit("web"),
  editAgent: edit("agent"),
  badEdit: (s) => s.reject(),
  halfSaved(s, a) {
    s.apply(fleetFor({}));
    s.clock.after(pick([50, 5 * SECOND], a), () => (a % 3 === 0 ? s.reject() : s.apply(fleetFor(s.shape))));
  },
  demand: (s, a) =>
    s.command({ type: "demand", allocation: "gpu", needsMs: pick([0, 0, 8 * MINUTE], a), first: true }),
  stop: (s, a, b) => s.command({ type: "stop", name: pick(NAMES, a), force: forced(b) }),
  start: (s, a) => s.command({ type: "start", name: pick(NAMES, a), force: false }),
  restartOne: (s, a, b) => s.command({ type: "restart", name: pick(NAMES, a), force: forced(b) }),
  pause: (s, a, b) =>
    s.command({ type: "pause", until: pick([undefined, s.clock.now() + MINUTE], a), force: forced(b) }),
  resume: (s) => s.command({ type: "resume" }),
  down: (s, _, b) => s.command({ type: "down", force: forced(b) }),
  pass: (s, a) => s.command({ type: "pass", takeover: forced(a) }),
} satisfies Record<string, Action>;

const TIME = {
  wait() {},
  mend: (s, a) => s.mends.size > 0 && s.mend(pick([...s.mends.keys()], a)),
} satisfies Record<string, Action>;

export const ACTIONS = {
  ...TIME,
  ...WATCHERS,
  ...REPLIES,
  ...CLUSTER,
  ...WORKERS,
  ...USERS,
} satisfies Record<string, Action>;
