import * as order from "./allocation/ordering.ts";
import { createMachine } from "./allocation/situation.ts";

export const requestMachine = createMachine({
  id: "request",
  description: "Turns an order into exactly one job, or into a refusal. It is the only machine that submits.",
  initial: "none",
  states: {
    none: {
      description: "No job is ordered.",
      on: { look: order.ordered("choosing") },
    },
    choosing: {
      description: "The best open lane is picked.",
      on: {
        look: [order.withdrawn("none"), order.rank(), order.submit("submitting"), order.noLane("none")],
        ranked: order.ranked(),
      },
    },
    submitting: {
      description: "The intent is on disk, and salloc or sbatch is under way.",
      on: {
        submitted: [
          order.accepted("awaiting"),
          order.unclear("awaiting"),
          order.avoidedTooMuch("choosing"),
          order.laneRefused("choosing"),
          order.rejected("none"),
        ],
        look: order.cutShort("awaiting"),
      },
    },
    awaiting: {
      description: "A job may exist. Nothing is submitted until it shows, or surely never will.",
      on: { look: [order.arrived("none"), order.neverArrived("none"), order.lookAgain()] },
    },
  },
});
