import { nextLook } from "../backoff.ts";
import { answerOf } from "../effects.ts";
import { countFailure } from "./failing.ts";
import { isInReach, paneOf, rule, stopEffect, type WorkerMemory, type WorkerView } from "./situation.ts";

/** A starting worker is probed this soon, and then ever more rarely, so that it is ready without delay. */
const FIRST_PROBE_MS = 200;

/** How long an edited replica must stay up before the next one takes the edit. */
export const ROLL_PAUSE_MS = 500;

type Seen = WorkerView & { memory: WorkerMemory };

/** How it is probed, where it can be. */
export function healthSpecOf(s: Seen) {
  const { mark } = paneOf(s) ?? {};
  return isInReach(s) && mark?.revision === s.replica?.worker.revision ? s.replica?.worker.health : undefined;
}

export function isReady(s: Seen): boolean {
  if (s.sighting.kind !== "running") return false;
  return !healthSpecOf(s) || s.memory.health?.state === "idle" || s.memory.health?.state === "busy";
}

export const probe = rule("Probe", {
  when(s) {
    const spec = s.wish === "keep" && healthSpecOf(s);
    if (!spec) return false;
    const { health, startedAt = 0 } = s.memory;
    if (health?.everWell) return s.time.reached(health.at + spec.everyMs);
    return s.time.reached(nextLook(startedAt, health?.at ?? 0, FIRST_PROBE_MS, spec.everyMs));
  },
  effect: () => ({ type: "probe", question: "health" }),
});

/** A probe that could not be run neither counts against the worker nor clears its record. */
export const probed = rule("Probed", {
  when: (s) => answerOf(s, "probed")?.health,
  remember({ memory: { health: before }, time: { now } }, health) {
    const seen = { ...health, at: now, everWell: before?.everWell ?? false, bad: before?.bad ?? 0 };
    if (health.state === "idle" || health.state === "busy")
      return { health: { ...seen, everWell: true, bad: 0 } };
    if (health.state === "unknown") return { health: { ...seen, badSince: before?.badSince } };
    return { health: { ...seen, bad: seen.bad + 1, badSince: before?.badSince ?? now } };
  },
});

/** A starting worker is probed more often than `every`, so the time must have passed as well as the count. */
function unhealthyFor(s: Seen): string | undefined {
  const spec = healthSpecOf(s);
  const { health } = s.memory;
  if (!spec || health?.badSince === undefined || health.state === "unknown") return undefined;
  const patienceMs = spec.everyMs * (health.everWell ? spec.failures - 1 : spec.failures);
  if (health.bad < spec.failures || health.at < health.badSince + patienceMs) return undefined;
  const detail = health.detail ? ` ${health.detail.replace(/(?<![.!?])$/, ".")}` : "";
  return `It was ${health.state} in ${health.bad} probes in a row.${detail}`;
}

export const unhealthy = rule("Unhealthy", {
  when: (s) => s.wish === "keep" && unhealthyFor(s),
  remember: (s, message) =>
    countFailure(s, { reason: "Unhealthy", message }, s.memory.health?.everWell ?? false),
  effect: stopEffect,
  say: (_, message) => message,
});

export const rolled = rule("Rolled", {
  when: (s) => s.memory.rolling && isReady(s) && s.time.reached((s.memory.startedAt ?? 0) + ROLL_PAUSE_MS),
  remember: () => ({ rolling: undefined }),
});
