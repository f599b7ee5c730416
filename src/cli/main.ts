import { EXIT, explain, isUserError } from "../system/errors.ts";
import { createProgram } from "./program.ts";
import { flushOutput, warn } from "./say.ts";

void createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    warn(explain(error));
    process.exitCode = isUserError(error) ? error.exitCode : EXIT.failed;
  })
  .then(flushOutput)
  // A call to Slurm or git that is no longer wanted must not keep the command waiting.
  .finally(() => process.exit());
