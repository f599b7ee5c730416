import { expect, it } from "vitest";
import { explain, failureOf } from "./explain.ts";
import { scheduleFor } from "./schedule.ts";

/** `npm run faults` goes on from here to a million. */
const QUICK_SEEDS = 400;

it(`keeps all nine safety rules through ${QUICK_SEEDS} schedules of faults`, async () => {
  for (let seed = 1; seed <= QUICK_SEEDS; seed++) {
    const failure = await failureOf(scheduleFor(seed));
    expect(failure && (await explain(seed))).toBeUndefined();
  }
});
