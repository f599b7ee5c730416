import { expect } from "vitest";
import type { Transition } from "../../src/reconciler/world.ts";
import { SECOND } from "../../src/system/clock.ts";
import type { Cost, Model, ModelState, Step } from "./model.ts";
import { Scene } from "./scene.ts";
import { NOTHING, sightOf, type Tally, tallyOf } from "./sight.ts";

/** How long the loop has to answer an event. */
const MOMENT_MS = 2 * SECOND;

const HISTORY_SHOWN = 25;

/**
 * Drives the real loop along a path, checks each state and edge, and returns the transitions that it took.
 * With `restarts`, the watcher is killed and started again in each state, which must make no difference.
 */
export async function walk(model: Model, path: Step[], restarts: boolean): Promise<Transition[]> {
  const scene = new Scene(model.spec);
  let place = "at the start";

  async function arriveIn(name: string) {
    const state = model.states[name]!;
    await scene.advance(MOMENT_MS);
    expectState(scene, state);
    if (!restarts || state.fleeting) return;
    place += ", and a restart of the watcher";
    scene.restartWatcher();
    await scene.advance(0);
    expectState(scene, state);
  }

  try {
    model.given?.(scene);
    scene.start();
    await arriveIn(model.initial);
    for (const [index, { event, to, cost }] of path.entries()) {
      place = `in ${to}, after step ${index + 1} (${event})`;
      const before = { tally: tallyOf(scene), lines: scene.transitions.length };
      await model.events[event]!(scene);
      await arriveIn(to);
      expectCost(before.tally, tallyOf(scene), cost);
      if (cost.logs) expect(historyOf(scene.transitions.slice(before.lines))).toMatch(cost.logs);
    }
    return scene.transitions;
  } catch (error) {
    const history = historyOf(scene.transitions.slice(-HISTORY_SHOWN));
    if (error instanceof Error) error.message += `\n${place}. It had done:\n${history}`;
    throw error;
  }
}

function expectState(scene: Scene, { shows, says }: ModelState): void {
  expect(sightOf(scene)).toEqual({ ...NOTHING, ...shows });
  if (says) expect(JSON.stringify(scene.status())).toMatch(says);
}

function expectCost(before: Tally, after: Tally, cost: Cost): void {
  for (const kind of Object.keys(before) as (keyof Tally)[]) {
    const allowed = cost[kind] ?? 0;
    const [least, most] = typeof allowed === "number" ? [allowed, allowed] : allowed;
    expect(after[kind] - before[kind], kind).toBeGreaterThanOrEqual(least);
    expect(after[kind] - before[kind], kind).toBeLessThanOrEqual(most);
  }
}

function historyOf(transitions: Scene["transitions"]): string {
  return transitions
    .map(({ at, name, machine, from, to, reason, message = "" }) =>
      [new Date(at).toISOString().slice(11, 23), name, `${machine}: ${from} → ${to}`, reason, message].join(
        " ",
      ),
    )
    .join("\n");
}
