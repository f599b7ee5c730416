import { setTimeout as sleep } from "node:timers/promises";

/** One measure of one tool: a single figure, or several runs. */
export type Figure = number | number[];

export function median(figure: Figure): number {
  return quantile(figure, 0.5);
}

/** Prints a line for each tool. Ours is first, and each other line says how ours compares. */
export function report(work: string, unit: string, figures: Record<string, Figure | undefined>): void {
  console.log(`\n${work}`);
  const [ours = 0] = Object.values(figures);
  for (const [index, [tool, figure]] of Object.entries(figures).entries()) {
    const ratio = figure && index > 0 ? `ours is ${round(median(ours) / median(figure))}×` : "";
    console.log(`  ${tool.padEnd(28)}${describe(figure, unit).padEnd(40)}${ratio}`.trimEnd());
  }
}

/** The median, with the quartiles and the number of runs. */
export function describe(figure: Figure | undefined, unit: string): string {
  if (figure === undefined) return "skipped";
  const middle = `${round(median(figure))} ${unit}`;
  if (typeof figure === "number") return middle;
  return `${middle} (${round(quantile(figure, 0.25))}–${round(quantile(figure, 0.75))}, n=${figure.length})`;
}

/** In milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Takes turns between the tools, so that a drift in the machine's speed hits all alike. */
export async function inTurns(rounds: number, tools: Record<string, (() => Promise<number>) | undefined>) {
  const runs: Record<string, number[] | undefined> = {};
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(tools))
      runs[name] = measure && [...(runs[name] ?? []), await measure()];
  }
  return runs;
}

export async function until(look: () => unknown, pauseMs = 50): Promise<void> {
  for (const deadline = Date.now() + 600_000; !(await look()); await sleep(pauseMs))
    if (Date.now() > deadline) throw new Error(`Never came true: ${look.toString()}`);
}

function quantile(figure: Figure, share: number): number {
  const sorted = [figure].flat().sort((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  const [low = 0, high = 0] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
  return low + (high - low) * (at % 1);
}

function round(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}
