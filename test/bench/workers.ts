import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../../src/system/clock.ts";
import { type Figure, inTurns, report, timed } from "./report.ts";
import { installedTools, RECONCILE, Supervised } from "./supervisors.ts";
import { tidyUp } from "./tidy.ts";
import { cpuMs, memoryMb } from "./usage.ts";

const WORKERS = 200;

/** After 10 s of running, a worker is restarted at once. */
const STEADY_MS = 11 * SECOND;

/** Two resyncs. */
export const IDLE_MS = 4 * MINUTE;

export async function start(): Promise<void> {
  const measures = mapTools(await installedTools(), (tool) => async () => {
    const fleet = new Supervised(tool, WORKERS);
    await sleep(SECOND);
    return fleet.start().finally(tidyUp);
  });
  report(`Start ${WORKERS} workers`, "ms", await inTurns(7, measures));
}

export async function restart(): Promise<void> {
  const fleets = await sideBySide();
  const kills = mapTools(fleets, (fleet) => () => sleep(100).then(() => fleet.killOne()));
  report(`Worker killed → running again, among ${WORKERS}`, "ms", await inTurns(40, kills));
}

export async function status(): Promise<void> {
  const fleets = await sideBySide();
  const looks = mapTools(fleets, (fleet) => () => timed(() => fleet.status()));
  report(`status with ${WORKERS} workers`, "ms", await inTurns(21, looks));
}

export async function idle(): Promise<void> {
  const fleets = await sideBySide();
  const each = (measure: (fleet: Supervised) => Figure) => mapTools(fleets, measure);
  // A Node process tidies its heap some seconds after it goes quiet.
  await sleep(MINUTE);
  const meters = mapTools(fleets, (fleet) => [[fleet.daemon], fleet.processes()].map(cpuMeter));
  await sleep(IDLE_MS);
  const shares = mapTools(meters, (both) => both.map((meter) => meter()));
  report(
    "Idle CPU of the daemon",
    "% of a core",
    mapTools(shares, ([daemon = 0]) => daemon),
  );
  report(
    "Idle CPU of the whole fleet",
    "% of a core",
    mapTools(shares, ([, whole = 0]) => whole),
  );
  report(
    `The daemon's RSS with ${WORKERS} workers`,
    "MB",
    each((fleet) => memoryMb([fleet.daemon], "Rss")),
  );
  report(
    "The whole fleet's PSS",
    "MB",
    each((fleet) => memoryMb(fleet.processes(), "Pss")),
  );
  report(
    "The whole fleet",
    "processes",
    each((fleet) => fleet.processes().length),
  );
}

export async function endurance(): Promise<void> {
  const fleet = new Supervised(RECONCILE, 500);
  await fleet.start();
  const figures: Record<string, number> = {};
  for (let restarts = 1; restarts <= 10_000; restarts++) {
    if (restarts % fleet.count === 1) await sleep(STEADY_MS);
    await fleet.killOne();
    if (restarts % 2000 === 0) figures[`after ${restarts}`] = memoryMb([fleet.daemon], "Rss");
  }
  console.log(`\nThe watcher's RSS with ${fleet.count} workers, by restarts`);
  for (const [when, mb] of Object.entries(figures)) console.log(`  ${when.padEnd(28)}${mb.toFixed(1)} MB`);
}

/** Each tool, with its workers steady. */
async function sideBySide() {
  const fleets = mapTools(await installedTools(), (tool) => new Supervised(tool, WORKERS));
  for (const fleet of Object.values(fleets)) await fleet?.start();
  await sleep(STEADY_MS);
  return fleets;
}

/** Gives the share of a core, in percent, that these processes have used since. */
export function cpuMeter(pids: number[]): () => number {
  const [began, before] = [performance.now(), cpuMs(pids)];
  return () => (100 * (cpuMs(pids) - before)) / (performance.now() - began);
}

function mapTools<From, To>(tools: Record<string, From | undefined>, map: (one: From) => To) {
  const entries = Object.entries(tools).map(
    ([name, one]) => [name, one === undefined ? undefined : map(one)] as const,
  );
  return Object.fromEntries(entries);
}
