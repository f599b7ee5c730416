import { parseArgs } from "node:util";
import prettyMs from "pretty-ms";
import { messageOf } from "../../src/system/errors.ts";
import { explain, failureOf } from "./explain.ts";
import { scheduleFor } from "./schedule.ts";

const USAGE =
  "Usage: npm run faults -- [--runs N] [--seed S]\nPlays the schedules of N seeds (a million), from S (1) on.";
const REPORT_EVERY = 5000;
const MOST_FAILURES = 5;

async function main(): Promise<number> {
  const { runs, seed } = readArguments();
  const start = performance.now();
  let failures = 0;
  for (let done = 1; done <= runs && failures < MOST_FAILURES; done++) {
    if (await failureOf(scheduleFor(seed + done - 1))) {
      console.error(await explain(seed + done - 1));
      failures++;
    }
    if (done % REPORT_EVERY === 0 || done === runs) {
      const heap = Math.round(process.memoryUsage().heapUsed / 2 ** 20);
      console.log(
        `${done} of ${runs} schedules played, ${failures} failed, in ${prettyMs(performance.now() - start)} (heap ${heap} MiB)`,
      );
    }
  }
  return Math.min(failures, 1);
}

function readArguments() {
  const { values } = parseArgs({ options: { runs: { type: "string" }, seed: { type: "string" } } });
  const count = (name: string, text: string) => {
    if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
    throw new Error(`Expected --${name} to be a whole number from 1 to 999999999, but got "${text}".`);
  };
  return { runs: count("runs", values.runs ?? "1000000"), seed: count("seed", values.seed ?? "1") };
}

main().then(
  (code) => (process.exitCode = code),
  (error: unknown) => {
    console.error(`${messageOf(error)}\n${USAGE}`);
    process.exitCode = 2;
  },
);
