import { constants } from "node:os";

/**
 * Calls back when the user or the system asks this process to end, with the exit code that a shell would show.
 * A hang-up only counts on a terminal, so that `nohup` works. Returns a function that ends the calls.
 */
export function onInterrupt(callback: (exitCode: number) => void): () => void {
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const listener = (signal: (typeof signals)[number]) => {
    if (signal !== "SIGHUP" || process.stderr.isTTY) callback(128 + constants.signals[signal]);
  };
  for (const signal of signals) process.on(signal, listener);
  return () => {
    for (const signal of signals) process.off(signal, listener);
  };
}
