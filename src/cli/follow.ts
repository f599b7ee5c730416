import { type Conversation, converse } from "../session/converse.ts";
import type { Target } from "../session/locate.ts";
import type { FleetStatus } from "../status/types.ts";
import { needsPerson, type Row } from "../status/verdicts.ts";
import { UserError } from "../system/errors.ts";
import { durationOption } from "./duration-option.ts";
import { Progress } from "./progress.ts";
import { warn } from "./say.ts";

/** More lines than this say nothing new. */
const MOST_LISTED = 10;

/** These wait for steps and busy agents. Someone who stops waiting must know whether that called them off. */
const WAITS_FOR_WORK = new Set(["stop", "restart", "pause", "down"]);
const LEFT_TO_WATCHER = "The request stands, and the watcher will finish it. --force does not wait.";
const LEFT_UNDONE =
  "It is not finished, and no watcher is live to finish it. Run it again. --force does not wait.";

interface Goal extends Pick<Conversation, "request" | "reminder" | "watchJobs"> {
  /** The resources that are not yet where the command wants them. */
  lagging(status: FleetStatus): Row[];
  /** Left out, it is over when nothing lags, or when all that lags needs a person. */
  isOver?: Conversation["isOver"];
  /** A later command has undone the request, so the wait would never end. */
  isUndone?(status: FleetStatus): boolean;
  /** As typed after `--timeout`. */
  timeout?: string;
}

/** Makes a request, shows what is waited for, and throws where the fleet does not get there. */
export async function follow(target: Target, goal: Goal): Promise<FleetStatus> {
  const progress = new Progress();
  const timeoutMs = goal.timeout === undefined ? undefined : durationOption("--timeout", goal.timeout);
  const isOver: Conversation["isOver"] = (status, local) => {
    if (goal.isUndone?.(status))
      throw new UserError(
        `This \`${goal.request.type}\` was called off before it had finished. See \`reconcile status\`.`,
      );
    const lagging = goal.lagging(status);
    progress.waitingFor(lagging);
    return goal.isOver ? goal.isOver(status, local) : lagging.every((row) => isBlocked(row, status));
  };
  const onLeave = (local: boolean) => {
    progress.end();
    if (WAITS_FOR_WORK.has(goal.request.type)) warn(local ? LEFT_UNDONE : LEFT_TO_WATCHER);
  };
  const { status, timedOut } = await converse(target, { ...goal, timeoutMs, isOver, onLeave }).finally(() =>
    progress.end(),
  );
  const failed = goal.lagging(status).filter((row) => timedOut || isBlocked(row, status));
  if (failed.length === 0 && !timedOut) return status;
  const lines = failed
    .slice(0, MOST_LISTED)
    .map(
      (row) =>
        `${row.name} is ${row.state === "backoff" ? "failing" : row.state}: ${row.waiting ?? row.message}`,
    );
  if (failed.length > MOST_LISTED)
    lines.push(`… and ${failed.length - MOST_LISTED} more; see \`reconcile status\`.`);
  if (status.stale && !lines.join().includes(status.stale.message)) lines.push(status.stale.message);
  throw new UserError([...(timedOut ? [`Not done after ${goal.timeout}.`] : []), ...lines].join("\n"));
}

/** Waiting will not help: it needs a person, or Slurm gives no answer. */
export function isBlocked(row: Row, { stale, unsaved }: FleetStatus): boolean {
  if (row.reason === "NotSeenYet") return false;
  if ("worker" in row) return needsPerson(row) || (stale !== undefined && row.jobId !== undefined);
  return needsPerson(row) || stale !== undefined || (unsaved !== undefined && row.jobId === null);
}
