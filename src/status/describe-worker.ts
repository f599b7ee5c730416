import { healthSpecOf, isReady } from "../../machines/worker/health.ts";
import {
  type Change,
  changeOf,
  isInReach,
  isRemote,
  paneOf,
  type WorkerSituation,
} from "../../machines/worker/situation.ts";
import { describeHold, describeLeave, type Standing } from "./standing.ts";
import { isoTime, type WorkerStatus } from "./types.ts";

type Verdict = Pick<WorkerStatus, "state" | "reason" | "message">;

const HEALTH_WORDS = {
  starting: { reason: "Starting", message: "Waiting for its first good probe." },
  idle: { reason: "Healthy", message: "Its probe passes." },
  busy: { reason: "Busy", message: "It is working on a task." },
  disconnected: {
    reason: "Disconnected",
    message: "It is alive but not connected, and is restarted if it stays so.",
  },
  failing: { reason: "ProbeFailing", message: "Its probe fails, and it is restarted if that goes on." },
  unknown: { reason: "HealthUnknown", message: "Its probe gives no answer, so it is left alone." },
};

const SUBJECTS: Record<Change, string> = {
  duplicate: "Stopping this second copy",
  stop: "Stopping it",
  removal: "Removing it",
  restart: "The restart",
  takeover: "Bringing it to this host",
  move: "Leaving its old job",
  edit: "The edit",
};

export function describeWorker(
  names: { name: string; worker: string },
  state: string,
  s: WorkerSituation,
  standing: Standing,
): WorkerStatus {
  const { memory, sighting } = s;
  const verdict = judge(names.name, state, s, standing);
  const running = sighting.kind === "running" ? sighting : undefined;
  const retrying = standing.tended && (verdict.state === "backoff" || verdict.state === "stalled");
  return {
    name: names.name,
    worker: names.worker,
    state: verdict.state,
    reason: verdict.reason,
    message: verdict.message,
    ready: verdict.state === "running" && isReady(s),
    host: paneOf(s)?.host ?? null,
    pid: running?.pid ?? null,
    restarts: memory.restarts ?? 0,
    startedAt: isoTime(running && memory.startedAt),
    health: running && healthOf(s),
    jobId: running?.mark.jobId,
    node: running?.mark.node,
    lastError: memory.problem?.message,
    failures: memory.failures,
    waiting: describeWaiting(state, s, standing),
    change: state === "draining" ? changeOf(s) : undefined,
    retryAt: (retrying ? isoTime(memory.retryAt) : null) ?? undefined,
  };
}

function judge(name: string, state: string, s: WorkerSituation, standing: Standing): Verdict {
  const { memory, sighting } = s;
  const problem = memory.problem ?? { reason: "Exited", message: "It has ended." };
  switch (state) {
    case "running":
    case "draining":
      return { state: "running", ...describeRunning(s) };
    case "starting":
      return {
        state,
        reason: "Preparing",
        message: s.replica?.worker.repo ? "Updating its checkout." : "Starting.",
      };
    case "stopping":
      return { state, reason: "Stopping", message: s.failure ?? "Waiting for its processes to end." };
    case "stalled":
      // `start` has had it checked afresh, and must not take the old cause for the answer.
      if (standing.tended && sighting.kind === "absent" && (memory.nudged || memory.retryAt === undefined))
        return judge(name, "starting", s, standing);
      // The log may lag the exit, so its last words are read now rather than stored then.
      return sighting.kind === "exited"
        ? {
            state,
            reason: problem.reason,
            message: describeNotRunnable(name, problem.message, s.lastWords()),
          }
        : { state, ...problem };
    case "unknown":
      return { state, reason: "Unseen", message: sighting.kind === "unknown" ? sighting.message : "" };
    case "external": {
      const message = `It runs on your default tmux server. \`reconcile restart ${name}\` takes it over.`;
      return { state, reason: "External", message };
    }
    default:
      return describeNotRunning(name, s, standing);
  }
}

function describeNotRunning(name: string, s: WorkerSituation, standing: Standing): Verdict {
  const { problem, failures } = s.memory;
  if (s.sighting.kind === "silent") {
    return {
      state: "unknown",
      reason: "HostSilent",
      message: `Its host, ${s.sighting.host}, has gone silent.`,
    };
  }
  if (s.wish === "stop") return { state: "stopped", ...describeHold(name, standing) };
  if (typeof s.seat === "string") {
    const message = `Waiting for a job in allocation ${s.replica?.worker.allocation}.`;
    return { state: "waiting", reason: "NoAllocation", message };
  }
  if (!standing.tended || !problem || !failures) {
    const message = `${(failures && problem?.message) || "It is not running."} Run \`reconcile\` to start it.`;
    return { state: "stopped", reason: "NotStarted", message };
  }
  const streak = failures > 1 ? ` That is ${failures} times in a row; see \`reconcile logs ${name}\`.` : "";
  return { state: "backoff", reason: problem.reason, message: problem.message + streak };
}

function describeNotRunnable(name: string, cause: string, lastWords: string): string {
  const remedy = `Install it and run \`reconcile start ${name}\`, or correct \`command\`.`;
  return `${cause} ${remedy}${lastWords && `\n${lastWords}`}`;
}

function describeRunning(s: WorkerSituation) {
  const health = healthOf(s);
  const { reason, message } = health ? HEALTH_WORDS[health] : { reason: "Started", message: "Running." };
  const detail = health && health !== "starting" ? s.memory.health?.detail : undefined;
  return { reason, message: [message, detail, s.memory.note].filter(Boolean).join(" ") };
}

function healthOf(s: WorkerSituation): WorkerStatus["health"] {
  const { health, activity } = s.memory;
  if (changeOf(s) && activity && isInReach(s)) return activity.state;
  if (!healthSpecOf(s)) return undefined;
  return health?.everWell || (health?.bad ?? 0) > 3 ? health?.state : "starting";
}

function describeWaiting(state: string, s: WorkerSituation, standing: Standing): string | undefined {
  if (s.wish === "leave") return describeLeave(standing);
  const change = state === "draining" ? changeOf(s) : undefined;
  if (change === undefined) return undefined;
  const subject = SUBJECTS[change];
  if (!standing.tended) return `${subject} waits for the next \`reconcile\`.`;
  if (change === "edit" && s.rollingSibling) return `The edit waits until ${s.rollingSibling} is ready.`;
  if (isInReach(s) && s.memory.activity?.state === "busy") return `${subject} waits until it is not busy.`;
  const cause = isRemote(s) ? `it runs on ${paneOf(s)?.host}` : "its probe gives no answer";
  return `${subject} waits: it may be busy, and ${cause}. --force does not wait.`;
}
