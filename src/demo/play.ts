import { setTimeout as sleep } from "node:timers/promises";
import { eventFiles, type FleetEvent } from "../state/history.ts";
import { watcherOf } from "../state/published.ts";
import type { FleetStatus } from "../status/types.ts";
import { isAsAsked, needsPerson, rowsOf } from "../status/verdicts.ts";
import { SECOND } from "../system/clock.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { signalProcess } from "../system/signal.ts";
import { parseLine } from "../view/log-lines.ts";
import { paint, type Screen } from "../view/screen.ts";
import { drawStatus } from "../view/status.ts";
import { Tail } from "../view/tail.ts";
import { paragraph } from "../view/text.ts";
import type { Stage } from "./stage.ts";

/** Nobody watches a demo wait in a queue for longer. Accounting may take 10 s to say who cancelled a job. */
const PATIENCE_MS = 15 * SECOND;

/** Time to read a scene, on a terminal. */
const READING_MS = 1.5 * SECOND;

export interface Audience {
  screen: Screen;
  say: (text: string) => void;
  signal: AbortSignal;
}

/** The cluster will not give the demo its job soon enough. */
export class NoJob extends UserError {}

/** Brings the fleet up, ends its job, kills a worker, and shows each coming back. */
export async function play(stage: Stage, audience: Audience): Promise<void> {
  const { screen, say, signal } = audience;
  const { loop, lease } = stage.session;
  const history = new Tail(eventFiles(stage.target.folder), Infinity);
  const indented = (text: string) => paragraph("   ", text, screen.width).join("\n");
  const tell = () => {
    for (const { name, message } of [...history.read()].flat().map(parseLine<FleetEvent>))
      if (message) say(indented(`${name}: ${message}`));
  };

  async function scene(
    title: string,
    act: () => unknown,
    isOver: (status: FleetStatus) => unknown,
    moral: string,
  ) {
    say(`\n${paint(screen, "bold", title)}`);
    const began = Date.now();
    await act();
    const status = await until(stage, isOver, signal, tell);
    const tookMs = Date.now() - began;
    // The history is written a moment after what it tells of.
    await sleep(50, undefined, { signal });
    tell();
    say(paint(screen, "green", indented(`${moral} ${tookMs} ms.`)));
    if (screen.width < Infinity) await sleep(READING_MS, undefined, { signal });
    return status;
  }

  say(`\n${stage.spec.trimEnd().replaceAll(/^/gm, "   ")}`);
  const { allocations, workers } = await scene(
    "1. Bring up this spec.",
    () => {},
    () => true,
    "All is up after",
  );
  const jobId = allocations[0]?.jobId;
  const { name, pid } = workers[0] ?? {};
  if (!jobId || !pid) throw new Error("The demo's fleet is ready without a job or a worker");
  await scene(
    `2. End job ${jobId}, as scancel does.`,
    () => stage.slurm.cancel(jobId).catch((error: unknown) => Promise.reject(new NoJob(messageOf(error)))),
    (status) => status.allocations[0]?.jobId !== jobId,
    "The allocation is back after",
  );
  await scene(
    `3. Kill ${name}, pid ${pid}.`,
    () => signalProcess(pid, "SIGKILL"),
    (status) => status.workers[0]?.pid !== pid,
    "The worker is back after",
  );
  const status = { ...loop.status(), watcher: watcherOf(lease.holder) };
  say(`\n${paint(screen, "bold", "4. This is what `reconcile status` shows.")}\n`);
  say(drawStatus({ status, now: Date.now(), screen, all: true, lastWords: () => "" }));
}

/** Resolves once all is as asked, and `isOver` holds. */
async function until(
  stage: Stage,
  isOver: (status: FleetStatus) => unknown,
  signal: AbortSignal,
  tell: () => void,
) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(2, undefined, { signal })) {
    const status = stage.session.loop.status();
    const lagging = rowsOf(status).filter((row) => !isAsAsked(row));
    if (lagging.length === 0 && isOver(status)) return status;
    tell();
    const blocked = lagging.find((row) => needsPerson(row) && row.reason !== "NotSeenYet" && status.settled);
    if (blocked === undefined && Date.now() < deadline) continue;
    const row = blocked ?? lagging[0];
    if (row && "worker" in row) throw new UserError(`The demo's worker is ${row.state}: ${row.message}`);
    // The rest of a stall's message speaks of commands for the user's own fleet.
    throw new NoJob(row?.message.replace(/ (Edit the spec|To go on).*/, "") ?? "Its job's end was not seen.");
  }
}
