import * as drain from "./allocation/draining.ts";
import { createMachine } from "./allocation/situation.ts";

/** The jobs without a role are predecessors, duplicates, and all of them on release. */
export const handoverMachine = createMachine({
  id: "handover",
  description:
    "Names each job for its role, and lets go of the rest. It is the only machine that renames or cancels.",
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
