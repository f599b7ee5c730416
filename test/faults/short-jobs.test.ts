import { expect, it } from "vitest";
import { defaultNodes } from "../../src/simulator/default-nodes.ts";
import { HOUR, MINUTE } from "../../src/system/clock.ts";
import { checkSafety } from "../support/invariants.ts";
import { Simulation } from "../support/simulation.ts";

it.each(["auto", "2h"])(
  "a job that got only minTime is not renewed as it starts, with renewBefore: %s",
  async (renewBefore) => {
    const spec = { allocations: { dev: { time: "12h", minTime: "1h", renewBefore } } };
    const nodes = defaultNodes().map((node) => ({ ...node, maxTimeMs: HOUR }));
    const simulation = new Simulation(JSON.stringify(spec), { nodes });
    checkSafety(simulation);
    const submits = () => simulation.cluster.acts.filter(({ kind }) => kind === "submit").length;

    simulation.start();
    await simulation.advance(25 * MINUTE);
    expect(submits()).toBe(1);
    await simulation.advance(10 * MINUTE);
    expect([submits(), simulation.allocation("dev")?.ready]).toEqual([2, true]);
  },
);
