import { expect, test } from "vitest";
import { SimulatedClock } from "../../support/simulated-clock.ts";

test("timers fire in order, with promise chains settled between them", async () => {
  const clock = new SimulatedClock();
  const fired: string[] = [];
  clock.after(30, () => fired.push("last"));
  clock.after(5, () => fired.push("cancelled"))();
  clock.after(31, () => fired.push("too late"));
  const chain = new Promise<void>((resolve) => clock.after(10, resolve))
    .then(() => Promise.resolve())
    .then(() => clock.after(10, () => fired.push("chained")));
  await clock.advance(30);
  await chain;
  expect(fired).toEqual(["chained", "last"]);
});

test("a seed repeats its numbers", () => {
  const draw = (seed: number) => Array.from({ length: 100 }, new SimulatedClock(seed).random);
  expect(draw(7)).toEqual(draw(7));
  expect(draw(7)).not.toEqual(draw(8));
  expect(draw(7).every((number) => number >= 0 && number < 1)).toBe(true);
});
