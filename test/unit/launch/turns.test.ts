import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { Turns } from "../../../src/launch/turns.ts";

test("tasks run in order, two at once, and one that fails or is called off keeps no turn", async () => {
  const turns = new Turns(2);
  const callOff = new AbortController();
  const started: number[] = [];
  let running = 0;
  let most = 0;
  const results = Promise.allSettled(
    [0, 1, 2, 3, 4, 5].map((id) =>
      turns.take(id === 3 ? callOff.signal : undefined, async () => {
        started.push(id);
        most = Math.max(most, ++running);
        await tick();
        running--;
        if (id < 2) throw new Error("failed");
      }),
    ),
  );
  callOff.abort();
  await results;
  expect({ started, most }).toEqual({ started: [0, 1, 2, 4, 5], most: 2 });
});
