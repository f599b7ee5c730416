// npm run bench [-- PART…]
// Measures reconcile beside its peers, on a private real cluster. See docs/benchmarks.md.
import { availableParallelism, cpus, totalmem } from "node:os";
import { calls, exec, replace } from "./jobs.ts";
import { sizes } from "./sizes.ts";
import { tidyUp } from "./tidy.ts";
import { endurance, idle, restart, start, status } from "./workers.ts";

const PARTS = new Map(
  Object.entries({ replace, restart, start, status, exec, idle, calls, endurance, sizes }),
);

const asked = process.argv.length > 2 ? process.argv.slice(2) : [...PARTS.keys()];
const unknown = asked.find((name) => !PARTS.has(name));
if (unknown) throw new Error(`There is no part "${unknown}". The parts: ${[...PARTS.keys()].join(", ")}.`);

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, Node ${process.version}`);
console.log("Each figure is a median, with its quartiles and the number of runs.");
function interrupt(): void {
  void tidyUp().finally(() => process.exit(1));
}
process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
try {
  for (const name of asked) await PARTS.get(name)?.().then(tidyUp);
} finally {
  await tidyUp();
}
