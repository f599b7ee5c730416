import { createMachine } from "./allocation/situation.ts";
import * as next from "./allocation/succession.ts";
import * as lane from "./allocation/switching.ts";

/** Once the second job runs, `assignRoles` makes it the current one. */
export const renewalMachine = createMachine({
  id: "renewal",
  description:
    "Seeks a second job: a successor before the time limit, or a better lane for a starved request.",
  initial: "none",
  states: {
    none: {
      description: "One job is enough for now.",
      on: {
        look: [next.successorFound("queued"), next.forecast(), next.renew("requesting"), lane.compareLanes()],
        ranked: [lane.betterLane("requesting"), lane.noBetterLane(), next.forecastMade()],
      },
    },
    requesting: {
      description: "The request machine is getting a second job.",
      on: {
        look: [next.successorFound("queued"), next.successorRefused("deferred"), next.orderFilled("queued")],
      },
    },
    queued: {
      description: "The second job waits in the queue.",
      on: {
        look: [
          next.noGain("none"),
          next.successorLost("deferred"),
          next.settled("none"),
          next.unneeded("none"),
          next.successorOnWrongLane("none"),
          lane.compareLanes(),
          next.recheckSuccessor(),
        ],
        ranked: [lane.betterLaneStill("none"), lane.noBetterLane()],
      },
    },
    deferred: {
      description: "The second job was refused or lost. It backs off.",
      on: {
        look: [next.overtaken("none"), next.askAboutSuccessor(), next.seekAgain("none")],
        blamed: [next.successorCancelledByOther("none"), next.seekAgain("none")],
      },
    },
  },
});
