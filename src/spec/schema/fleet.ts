import * as z from "zod";
import { SECOND } from "../../system/clock.ts";
import { command, mapping } from "./shapes.ts";
import { filled, flag, httpUrl, interval } from "./values.ts";

const cursorSettings = mapping({
  install: flag.optional().describe("Fetch the Cursor CLI when it is missing. Default: true."),
  installUrl: httpUrl.optional().describe("Its install script. Default: https://cursor.com/install."),
  workerDirRoot: filled
    .optional()
    .describe("Holds the checkouts. Default: $CURSOR_WORKER_DIR_ROOT, or else ~/cursor-workers."),
});

/** The entries' schemas are parameters, so that the loader can check each alone and report on all of them. */
export function fleetSchema(allocation: z.ZodType, intent: z.ZodType, worker: z.ZodType) {
  return mapping({
    fleet: filled
      .optional()
      .describe("Two fleets never touch each other's jobs or workers. Default: default."),
    resync: interval(SECOND)
      .optional()
      .describe("The longest time between two looks at the queue. Default: 2m."),
    allocations: z.record(z.string(), allocation).nullish().describe("Slurm jobs to keep, by job name."),
    intents: z.record(z.string(), intent).nullish().describe("Named sizes. One may replace a built-in size."),
    workers: z.record(z.string(), worker).nullish().describe("Programs to keep running in tmux, by name."),
    cursor: cursorSettings.nullish().describe("Settings for all Cursor workers."),
    notify: command.optional().describe("Gets each event that needs a person, as JSON on stdin."),
  });
}
