import * as drain from "./allocation/draining.ts";
import { createMachine } from "./allocation/situation.ts";

/**
 * Gives each job the name of its role, and lets go of those that have none: predecessors, duplicates, and all
 * of them on release. It is the only machine that renames or cancels.
 */
export const handoverMachine = createMachine({
  id: "handover",
  initial: "none",
  states: {
    none: {
      description: "Every job has its name and its use.",
      on: { look: drain.untidy("draining") },
    },
    draining: {
      description: "Names are handed on, and surplus jobs are cancelled once no step runs in them.",
      on: {
        look: [drain.tidy("none"), drain.withdraw(), drain.drained(), drain.rename(), drain.lookForSteps()],
        inspected: drain.stepsSeen(),
      },
    },
  },
});
