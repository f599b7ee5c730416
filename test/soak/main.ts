// npm run soak -- --minutes 20 --seed 1
// Plays seeded faults against real Slurm and tmux. The seed fixes the faults' order, but not the world's timing.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import fc from "fast-check";
import { MINUTE, SECOND } from "../../src/system/clock.ts";
import { checkAlways, checkSecrets, checkSettles, checkWork } from "./checks.ts";
import { type Fault, HARMFUL, HARMLESS, type Pick } from "./faults.ts";
import { Rig } from "./rig.ts";

const FAULTS: Record<string, Fault> = { ...HARMLESS, ...HARMFUL };

/** Without faults `agent` is renewed once a minute, and `burst` is asked for at most three times. */
const JOBS_A_MINUTE = 4;

const { values } = parseArgs({
  options: {
    minutes: { type: "string", default: "20" },
    seed: { type: "string", default: String(Date.now() % 1e6) },
  },
});
const [minutes, seed] = [Number(values.minutes), Number(values.seed)];
if (!(minutes > 0) || !Number.isInteger(seed)) throw new Error("--minutes and --seed take numbers.");

function picker(stream: number): Pick {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed: seed + stream, numRuns: 10_000 });
  let next = 0;
  return (choices) => choices[numbers[next++ % numbers.length]! % choices.length]!;
}

console.log(`Soaking for ${minutes} minutes, with seed ${seed}.`);
const rig = await Rig.start();
const began = Date.now();
let interrupted = false;
process.once("SIGINT", () => (interrupted = true));
const goesOn = () => !interrupted && rig.violations.length === 0 && Date.now() < began + minutes * MINUTE;
const counts = { faults: 0, done: 0, lost: 0, refused: 0 };

/** Up to three faults overlap. Then all is mended, and the fleet must settle. */
async function playFaults(pick: Pick): Promise<void> {
  let pids = await checkSettles(rig);
  while (goesOn()) {
    const names = [...new Set(Array.from({ length: pick([1, 2, 3]) }, () => pick(Object.keys(FAULTS))))];
    console.log(`${new Date().toTimeString().slice(0, 8)} ${names.join(", ")}`);
    await Promise.all(
      names.map((name) => sleep(pick([0, 50, 500, 2000])).then(() => FAULTS[name]?.(rig, pick))),
    );
    counts.faults += names.length;
    await rig.watch();
    const before = pids;
    pids = await checkSettles(rig, names.includes("edit") && names.includes("deleteState"));
    if (names.every((name) => name in HARMLESS) && pids !== before)
      rig.violations.push(
        `Unknown is not gone, and a bad spec changes nothing: pids ${before} became ${pids}`,
      );
    await checkSecrets(rig);
  }
}

async function keepWorking(allocation: string, pauses: number[], pick: Pick): Promise<void> {
  while (goesOn()) {
    counts[await checkWork(rig, allocation, pick([0, 1, 5, 15]))]++;
    await sleep(pick(pauses) * SECOND);
  }
}

async function keepChecking(): Promise<void> {
  for (; goesOn(); await sleep(SECOND / 4)) await checkAlways(rig);
}

try {
  await Promise.all([
    playFaults(picker(0)),
    keepWorking("agent", [0, 1], picker(1)),
    keepWorking("burst", [0, 15, 20, 30], picker(2)),
    keepChecking(),
  ]);
  const jobs = Math.max(...(await rig.jobs()).map(({ id }) => Number(id)));
  if (jobs > 3 + JOBS_A_MINUTE * minutes + counts.faults)
    rig.violations.push(`No storms: ${jobs} jobs were made`);
  if (counts.done === 0) rig.violations.push("It settles: no command ever ran");
  console.log(
    `${counts.faults} faults and ${jobs} jobs. Commands: ${counts.done} done, ${counts.lost} lost with their job, ${counts.refused} not started.`,
  );
  if (rig.violations.length > 0)
    console.log((await rig.fleet.run(["events"])).stdout.split("\n").slice(-60).join("\n"));
  console.log(rig.violations.length === 0 ? "No violation." : [...new Set(rig.violations)].join("\n"));
  process.exitCode = rig.violations.length === 0 ? 0 : 1;
} finally {
  await rig.stop();
}
