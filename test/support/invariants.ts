import { badSpecChangesNothing } from "./invariants/bad-spec.ts";
import { noDuplicates } from "./invariants/duplicates.ts";
import { onlyOurOwn } from "./invariants/ownership.ts";
import { type SafetyRule, Violation } from "./invariants/rule.ts";
import { Settling } from "./invariants/settling.ts";
import { noStorms } from "./invariants/storms.ts";
import { secretsStaySecret, textStaysText } from "./invariants/text.ts";
import { unknownIsNotGone } from "./invariants/unknown.ts";
import { neverKillWorkUnasked } from "./invariants/work.ts";
import type { Simulation } from "./simulation.ts";

export { Violation } from "./invariants/rule.ts";
export { ODD_TEXT, SECRET } from "./invariants/text.ts";

/** Each judges by the simulator's ledgers and by the calls that reach it, never by what the loop believes. */
const RULES: Record<string, SafetyRule> = {
  "Unknown is not gone": unknownIsNotGone,
  "No duplicates": noDuplicates,
  "Only our own": onlyOurOwn,
  "Never kill work unasked": neverKillWorkUnasked,
  "A bad spec changes nothing": badSpecChangesNothing,
  "No storms": noStorms,
  "Secrets stay secret": secretsStaySecret,
  "Text stays text": textStaysText,
};

/**
 * Checks eight rules at every call and transition from now on: `advance` throws the first `Violation`.
 * The ninth is `await itSettles()`, for when the faults have stopped and no stop, pause or stall is in force.
 */
export function checkSafety(simulation: Simulation): { itSettles(): Promise<void> } {
  let first: Violation | undefined;
  for (const [name, rule] of Object.entries(RULES)) {
    const violated = (what: string) => {
      // A loop that spins without letting time pass would keep `advance` from ever reporting it.
      if (!first) queueMicrotask(() => simulation.watchers.forEach((watcher) => watcher.freeze()));
      first ??= new Violation(name, what, simulation);
    };
    simulation.observers.push(rule(simulation, violated));
  }
  const settling = new Settling(simulation);
  simulation.observers.push(settling, {
    advanced() {
      if (first) throw first;
    },
  });
  return { itSettles: () => settling.check() };
}
