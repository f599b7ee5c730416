import { EXIT, explain, isUserError, UserError } from "../system/errors.ts";
import { flushOutput, warn } from "./say.ts";

/** Ends the process with a command, and says why where that failed. */
export function finish(command: Promise<unknown>): void {
  void command
    .catch((error: unknown) => {
      warn(explain(error));
      process.exitCode = isUserError(error) ? error.exitCode : EXIT.failed;
    })
    .then(flushOutput)
    // A call to Slurm or git that is no longer wanted must not keep the command waiting.
    .finally(() => process.exit());
}

/** Every failure of `exec`'s own has one code, since any other could be taken for its command's. */
export function failAsExec(error: unknown): never {
  throw new UserError(explain(error), EXIT.execFailed);
}
