import type { Transition } from "../../src/reconciler/world.ts";
import { MINUTE, SECOND } from "../../src/system/clock.ts";
import { Violation } from "../support/invariants.ts";
import { play, type Schedule, shrink } from "./schedule.ts";
import { Stage } from "./stage.ts";

const HISTORY_LINES = 60;
const AFTERMATH_MS = 4 * MINUTE;

/** What a schedule fails with. The loop runs from timers and microtasks, so its own errors reach the process. */
export async function failureOf(schedule: Schedule, stage?: Stage): Promise<Error | undefined> {
  let failure: Error | undefined;
  const fail = (error: unknown) => void (failure ??= error as Error);
  process.on("uncaughtException", fail).on("unhandledRejection", fail);
  await play(schedule, stage).catch(fail);
  process.off("uncaughtException", fail).off("unhandledRejection", fail);
  return failure;
}

/** For a seed that fails: the shrunk schedule, the history up to the failure, and how to replay it. */
export async function explain(seed: number): Promise<string> {
  const schedule = await shrink(seed, async (candidate) => {
    const failure = await failureOf(candidate);
    return failure instanceof Violation ? failure.rule : failure?.name;
  });
  const stage = new Stage(schedule.shape, schedule.steps.length);
  const start = stage.clock.now();
  const failure = await failureOf(schedule, stage);
  // What never settles went wrong under the faults, not in the hour of waiting after them.
  const playedMs = schedule.steps.reduce((sum, [, , , seconds]) => sum + seconds * SECOND, 0);
  const until = Math.min(
    failure instanceof Violation ? failure.at : Infinity,
    start + playedMs + AFTERMATH_MS,
  );
  const history = [...stage.transitions, ...stage.notes]
    .filter(({ at, reason }) => !ROUTINE.test(reason) && at <= until)
    .sort((a, b) => a.at - b.at)
    .map((entry) => {
      const { machine, to } = entry as Partial<Transition>;
      const state = to === undefined ? "note" : `${machine}.${to}`;
      return `  ${(entry.at - start) / 1000} ${entry.name} ${state} ${entry.reason} ${entry.message ?? ""}`;
    });
  return [
    `Seed ${seed} fails. ${failure instanceof Violation ? failure.message : failure?.stack}`,
    `Shrunk: ${JSON.stringify(schedule)}`,
    ...history.slice(-HISTORY_LINES),
    `Replay it with: npm run faults -- --seed ${seed} --runs 1`,
  ].join("\n");
}

const ROUTINE = /^(Probed?|Recheck.*|LookAgain|AskIfBusy|BusyAnswered|CheckUse|UseChecked)$/;
