import { spawn } from "node:child_process";
import { codeOf, isUserError } from "../system/errors.ts";
import { signalProcess } from "../system/signal.ts";
import { endWithThisProcess, exitOf, onSignals, relay, terminalStanding } from "./child.ts";
import type { Task } from "./types.ts";

/** A shell's codes for a program that is not there, and for one that cannot be run. */
const NOT_FOUND = 127;
const NOT_RUNNABLE = 126;

/** Runs the command on this host, and resolves with its exit code. */
export async function runDirectly({ argv: [program, ...args], env, copy, warn }: Task): Promise<number> {
  // A command needs its terminal. Without one it gets a group of its own, so that no signal reaches it twice.
  const detached = terminalStanding() === undefined;
  const output = copy ? "pipe" : "inherit";
  const forget = onSignals((signal) => {
    const typed = (signal === "SIGINT" || signal === "SIGQUIT") && terminalStanding() === "foreground";
    if (!typed && child.pid !== undefined) signalProcess(detached ? -child.pid : child.pid, signal);
  });
  const child = spawn(program, args, { env, detached, stdio: ["inherit", output, output] });
  endWithThisProcess(child, detached ? "group" : undefined);
  try {
    const [code] = await Promise.all([
      exitOf(child),
      relay(child.stdout, "stdout", { copy }),
      relay(child.stderr, "stderr", { copy }),
    ]);
    return code;
  } catch (error) {
    if (isUserError(error)) throw error;
    const missing = codeOf(error) === "ENOENT";
    warn(`reconcile: ${program}: ${missing ? "not found" : `cannot be run (${codeOf(error)})`}`);
    return missing ? NOT_FOUND : NOT_RUNNABLE;
  } finally {
    forget();
  }
}
