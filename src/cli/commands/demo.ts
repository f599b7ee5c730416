import { demo } from "../../demo/demo.ts";
import { onInterrupt } from "../../session/signals.ts";
import { EXIT } from "../../system/errors.ts";
import { screenOf } from "../../view/screen.ts";
import type { Run } from "../define.ts";

export const run: Run<{ simulate?: boolean }> = async ({ env }, options) => {
  const interrupted = new AbortController();
  const { signal } = interrupted;
  onInterrupt((exitCode) => interrupted.abort(exitCode));
  // `print` would exit at once when its reader has gone, and leave the job and the workers behind.
  process.stdout.on("error", () => interrupted.abort(EXIT.done));
  const say = (text: string) => void process.stdout.write(`${text}\n`);
  try {
    await demo(env, { screen: screenOf(env), say, signal }, options);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  if (signal.aborted) return Number(signal.reason);
  say("For a fleet of your own: `reconcile init`.");
  return EXIT.done;
};
