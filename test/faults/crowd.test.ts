import { expect, it } from "vitest";
import { ALLOCATIONS_AT_ONCE } from "../../src/reconciler/roster.ts";
import { isDown } from "../../src/status/verdicts.ts";
import { MINUTE } from "../../src/system/clock.ts";
import { checkSafety } from "../support/invariants.ts";
import { Simulation } from "../support/simulation.ts";

it("many allocations come and go with only a few calls to a slow controller at once", async () => {
  const allocations = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`a${n}`, { time: "10h" }]));
  const simulation = new Simulation(JSON.stringify({ allocations }));
  checkSafety(simulation);
  const counts = { now: 0, most: 0 };
  const isOwnCall = ({ type }: { type: string }) => ["submit", "usage", "cancel"].includes(type);
  simulation.observers.push({
    before(call) {
      if (isOwnCall(call)) counts.most = Math.max(counts.most, ++counts.now);
      return { delayMs: 500 };
    },
    answered: (call) => isOwnCall(call) && counts.now--,
  });

  simulation.start();
  await simulation.advance(MINUTE);
  expect(simulation.status().allocations.filter(({ ready }) => ready)).toHaveLength(40);
  await simulation.request({ type: "down", force: false });
  await simulation.advance(MINUTE);
  expect([isDown(simulation.status()), counts.most]).toEqual([true, ALLOCATIONS_AT_ONCE]);
});
