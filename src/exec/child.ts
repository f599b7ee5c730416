import { type ChildProcess, spawn } from "node:child_process";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { codeOf, UserError } from "../system/errors.ts";
import { readIfPresent } from "../system/files.ts";

const PASSED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"] as const;

export type PassedSignal = (typeof PASSED_SIGNALS)[number];

/** `timeout` and `npm run` send a signal both to a process and to its group. Copies this close are one signal. */
const ECHO_MS = 100;

/** Calls back for each signal that is meant for the command. Returns a function that ends the calls. */
export function onSignals(callback: (signal: PassedSignal) => void): () => void {
  const lastAt = new Map<PassedSignal, number>();
  const listener = (signal: PassedSignal) => {
    if (Date.now() - (lastAt.get(signal) ?? 0) < ECHO_MS) return;
    lastAt.set(signal, Date.now());
    callback(signal);
  };
  for (const signal of PASSED_SIGNALS) process.on(signal, listener);
  return () => {
    for (const signal of PASSED_SIGNALS) process.off(signal, listener);
  };
}

/** The code that a shell shows for a death by this signal. */
export function codeOfSignal(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/** The child's exit code as a shell would show it, once its output is read. Rejects where it could not start. */
export function exitOf(child: ChildProcess): Promise<number> {
  return new Promise((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code, signal) => resolve(signal ? codeOfSignal(signal) : (code ?? 0)));
  });
}

/** No handler runs on SIGKILL, so a shell stands by to end the child when this process's end of a pipe closes. */
export function endWithThisProcess(child: ChildProcess, whole?: "group"): void {
  if (child.pid === undefined) return;
  const target = `${whole ? -child.pid : child.pid}`;
  const guard = spawn("/bin/sh", ["-c", 'read -r line || kill -s TERM -- "$0"', target], {
    stdio: ["pipe", "ignore", "ignore"],
    env: {},
    detached: true,
  });
  guard.on("error", () => {});
  child.on("exit", () => guard.kill("SIGKILL"));
}

/** Where this process stands with its terminal, if it has one. */
export function terminalStanding(): "foreground" | "background" | undefined {
  const stat = readIfPresent("/proc/self/stat") ?? "";
  const [, , group, , terminal = "0", foreground] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (terminal === "0") return undefined;
  return group === foreground ? "foreground" : "background";
}

interface RelayOptions {
  filter?: (chunk: Buffer) => Buffer;
  copy?: (output: Buffer) => void;
  /** Its reader has gone. The child's end of the pipe is then closed too. */
  onBroken?: () => void;
}

/** Copies a child's output to this process's stream, no faster than that is read. */
export async function relay(
  from: Readable | null,
  to: "stdout" | "stderr",
  { filter = (chunk) => chunk, copy, onBroken }: RelayOptions,
): Promise<void> {
  let written = Promise.resolve();
  let failure: Error | undefined;
  let listening = false;
  from?.on("data", (chunk: Buffer) => {
    const output = filter(chunk);
    if (output.length === 0) return;
    copy?.(output);
    // The stream is only touched once there is output, because making it takes time.
    if (!listening) {
      process[to].on("error", () => {
        from.destroy();
        onBroken?.();
      });
    }
    listening = true;
    from.pause();
    written = new Promise((resolve) => {
      process[to].write(output, (error) => {
        if (error && codeOf(error) !== "EPIPE") failure = error;
        from.resume();
        resolve();
      });
    });
  });
  if (from) await new Promise((resolve) => from.on("close", resolve));
  await written;
  if (failure) throw new UserError(`The command's ${to} could not be written: ${failure.message}`);
}
