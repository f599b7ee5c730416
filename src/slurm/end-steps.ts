import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../system/clock.ts";
import type { Call } from "./call.ts";
import { SlurmError } from "./error.ts";
import { listSteps } from "./steps.ts";
import type { Slurm } from "./types.ts";

/** The pause between two looks at the steps starts here, and doubles. */
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 4 * SECOND;

/** Slurm's default UnkillableStepTimeout. */
const KILL_PATIENCE_MS = MINUTE;

export function stepEnder(call: Call): Slurm["endSteps"] {
  const list = batched<string, Map<string, string[]>>(async (names) => {
    const idsByName = new Map(names.map((name): [string, string[]] => [name, []]));
    for (const { name, id } of await listSteps(call)) idsByName.get(name)?.push(id);
    return idsByName;
  });
  // scancel fails for a step that has just ended. Only the next listing says whether one is left.
  const signaller = (signal: string) =>
    batched((ids: string[][]) => call("scancel", [`--signal=${signal}`, ...ids.flat()]));
  const [term, kill] = [signaller("TERM"), signaller("KILL")];

  return async (name, graceMs) => {
    const look = async () => (await list(name)).get(name) ?? [];
    const signalAndWait = async (ids: string[], signal: typeof term, patienceMs: number) => {
      const signalled = new Set<string>();
      let left = ids;
      let deadline: number | undefined;
      for (let pause = FIRST_PAUSE_MS; left.length > 0; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
        if (deadline !== undefined && performance.now() >= deadline) break;
        // A step that waits to be created has no number yet. To scancel, its id would mean the whole job.
        const fresh = left.filter((id) => /\.\d+$/.test(id) && !signalled.has(id));
        for (const id of fresh) signalled.add(id);
        if (fresh.length > 0) await signal(fresh);
        deadline ??= performance.now() + patienceMs;
        await sleep(Math.max(0, Math.min(pause, deadline - performance.now())));
        left = await look();
      }
      return left;
    };

    const stubborn = await signalAndWait(await look(), term, graceMs);
    const left = await signalAndWait(stubborn, kill, KILL_PATIENCE_MS);
    if (left.length > 0) {
      throw new SlurmError(`Step ${left.join(", ")} outlived SIGKILL. Its node may be hung.`, "unreachable");
    }
  };
}

/** Callers that come together, or while a call is under way, share the next call. None gets an older answer. */
function batched<Item, Result>(act: (items: Item[]) => Promise<Result>): (item: Item) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  let next: { items: Item[]; result: Promise<Result> } | undefined;
  return (item) => {
    if (!next) {
      const items: Item[] = [];
      const result = last
        .then(() => sleep(0))
        .then(() => {
          next = undefined;
          return act(items);
        });
      last = result.catch(() => undefined);
      next = { items, result };
    }
    next.items.push(item);
    return next.result;
  };
}
