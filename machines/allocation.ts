import * as end from "./allocation/endings.ts";
import * as life from "./allocation/lifecycle.ts";
import { createMachine } from "./allocation/situation.ts";
import * as stall from "./allocation/stalls.ts";
import * as use from "./allocation/use.ts";

/**
 * The life of an allocation: pending → running → expired → recreate. In each state the first rule that holds
 * is taken. Three machines work beside it on the same memory: `request` makes jobs, `renewal` seeks the next
 * one, and `handover` renames and cancels them.
 */
export const allocationMachine = createMachine({
  id: "allocation",
  description: "The life of an allocation. Its state is the one that `reconcile status` shows.",
  initial: "idle",
  states: {
    idle: {
      description: "No job, and none is wanted.",
      on: {
        look: [
          life.jobFound("pending"),
          life.namedStranger("pending"),
          life.complied(),
          life.wanted("recreate"),
          life.forgotten("removed"),
        ],
      },
    },
    recreate: {
      description: "A job is wanted. Any backoff is waited out here.",
      on: {
        look: [life.jobFound("pending"), life.unwanted("idle"), life.complied(), life.due("requesting")],
      },
    },
    requesting: {
      description: "The request machine is getting a job.",
      on: {
        look: [
          life.jobFound("pending"),
          life.refused("stalled"),
          life.notSubmitted("recreate"),
          life.endedAtOnce("pending"),
          life.orderWithdrawn("idle"),
        ],
      },
    },
    pending: {
      description: "Its job waits in the queue.",
      on: {
        look: [
          end.jobEnded("expired"),
          life.granted("running"),
          life.release("releasing"),
          life.requestDiscarded("recreate"),
          life.wrongLane("recreate"),
          stall.cannotStart("stalled"),
          life.recheck(),
        ],
      },
    },
    running: {
      description: "Commands can run in its job.",
      on: {
        look: [
          end.jobEnded("expired"),
          life.requeued("pending"),
          life.handedOver(),
          life.served(),
          use.checkUse(),
          life.release("releasing"),
          use.park(),
        ],
        inspected: use.useChecked(),
      },
    },
    expired: {
      description: "Its job has ended. How it ended decides what follows.",
      on: {
        look: [
          end.askWhoCancelled(),
          end.cancelledByOther("stalled"),
          end.reaped("stalled"),
          end.keepsFailing("stalled"),
          end.replace("recreate"),
        ],
        blamed: end.cancellerNamed(),
      },
    },
    stalled: {
      description: "Trying again would not help. It waits for an edit, `start` or `exec`.",
      on: { look: [stall.giveUp("idle"), stall.queueChanged("pending"), stall.tryAgain("recreate")] },
    },
    releasing: {
      description: "Its jobs are let go once no step runs in them.",
      on: { look: [life.released("idle"), life.wantedAgain("idle")] },
    },
    removed: { type: "final" },
  },
});
