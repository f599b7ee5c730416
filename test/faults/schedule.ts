import fc from "fast-check";
import type { LiveProcess } from "../../src/simulator/hosts.ts";
import { SECOND } from "../../src/system/clock.ts";
import { checkSafety } from "../support/invariants.ts";
import { ACTIONS } from "./actions.ts";
import { fleetFor, PARTS, type Shape } from "./fleets.ts";
import { HOSTS, Stage } from "./stage.ts";

/** An action, its two choices, and the seconds that pass after it. */
export type Step = [action: keyof typeof ACTIONS, a: number, b: number, seconds: number];

export interface Schedule {
  shape: Shape;
  steps: Step[];
}

const MOST_STEPS = 20;
const PAUSES = [0, 0, 0.005, 0.1, 0.5, 1, 5, 12, 40, 70, 270];

/** A schedule draws on only a few actions. Faults that need each other then meet far more often. */
const PALETTE_SIZE = 6;

/** What most faults need in order to matter. Every schedule may draw on these. */
const COMMON: Step[0][] = ["mend", "work", "busy", "endJob", "editGpu", "secondWatcher"];

const keysOf = <T extends object>(value: T) => Object.keys(value) as (keyof T)[];
const oneOf = <T>(choices: T[]) => fc.constantFrom(...choices);

const shapes = fc.record({
  gpu: oneOf(keysOf(PARTS.gpu)),
  web: oneOf(keysOf(PARTS.web)),
  agent: oneOf(keysOf(PARTS.agent)),
});
const palettes = fc.array(oneOf(keysOf(ACTIONS)), { minLength: PALETTE_SIZE, maxLength: PALETTE_SIZE });
const draws = fc.array(
  fc.tuple(fc.nat(2 * PALETTE_SIZE + COMMON.length - 1), fc.nat(83), fc.nat(11), oneOf(PAUSES)),
  {
    maxLength: MOST_STEPS,
    size: "max",
  },
);

const schedules: fc.Arbitrary<Schedule> = fc.tuple(draws, shapes, palettes).map(([drawn, shape, palette]) => {
  const actions = [...palette, ...palette, ...COMMON];
  return { shape, steps: drawn.map(([index, ...rest]): Step => [actions[index]!, ...rest]) };
});

export function scheduleFor(seed: number): Schedule {
  return fc.sample(schedules, { seed, numRuns: 1, unbiased: true })[0]!;
}

/** The smallest schedule found that fails as the seed's own does. `failureOf` gives a failure's kind. */
export async function shrink(seed: number, failureOf: (schedule: Schedule) => Promise<string | undefined>) {
  const kind = await failureOf(scheduleFor(seed));
  const property = fc.asyncProperty(schedules, async (schedule) => (await failureOf(schedule)) !== kind);
  const { counterexample } = await fc.check(property, { seed, numRuns: 1, unbiased: true });
  return counterexample?.[0] ?? scheduleFor(seed);
}

/** Plays the steps with eight rules watched, ends the faults, and checks the ninth. Throws a `Violation`. */
export async function play(
  { shape, steps }: Schedule,
  stage = new Stage(shape, steps.length),
): Promise<void> {
  const safety = checkSafety(stage);
  stage.start(HOSTS[0]);
  for (const [action, a, b, seconds] of steps) {
    ACTIONS[action](stage, a, b);
    await stage.advance(seconds * SECOND);
  }
  await endFaults(stage);
  await safety.itSettles();
}

/** Does only what a person would have to: a `start` for all else would hide a resource that is stuck. */
async function endFaults(stage: Stage): Promise<void> {
  stage.traps = [];
  for (const name of stage.mends.keys()) stage.mend(name);
  stage.cluster.clarifySubmits();
  stage.ensureWatcher(HOSTS[0]);
  // Long enough for a late request to arrive, a slow reply to come, and a dead holder's lease to expire.
  await stage.advance(55 * SECOND);
  if (stage.spec.fleet !== fleetFor(stage.shape) || stage.spec.rejection) stage.apply(fleetFor(stage.shape));

  const given = [...stage.requests];
  if (given.some(({ type }) => type === "pause")) stage.command({ type: "resume" });
  if (given.some(({ type }) => type === "down")) stage.command({ type: "pass", takeover: false });
  for (const request of given)
    if (request.type === "stop") stage.command({ ...request, type: "start", force: false });
  if (stage.cluster.jobs.some(({ cancelledBy }) => cancelledBy === "root")) {
    await stage.advance(stage.spec.fleet.resyncMs + 15 * SECOND);
    stage.command({ type: "start", name: "gpu", force: false });
  }
  await forceAgentOutOfReach(stage);
}

/** An agent on another login node cannot be asked whether it is busy, so a change waits, and status names --force. */
async function forceAgentOutOfReach(stage: Stage): Promise<void> {
  const away = ({ host, mark }: LiveProcess) => mark && !mark.jobId && host !== stage.leader?.host;
  if (!stage.hosts.processes("agent").some(away)) return;
  await stage.advance(stage.spec.fleet.resyncMs + 15 * SECOND);
  if (/it runs on .*--force/.test(stage.worker("agent")?.waiting ?? ""))
    stage.command({ type: "restart", name: "agent", force: true });
}
