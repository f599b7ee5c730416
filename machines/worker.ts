import * as fail from "./worker/failing.ts";
import * as health from "./worker/health.ts";
import { createMachine } from "./worker/situation.ts";
import * as start from "./worker/starting.ts";
import * as stop from "./worker/stopping.ts";

/** In each state the first rule that holds is taken. */
export const workerMachine = createMachine({
  id: "worker",
  description: "The life of one replica of a worker.",
  initial: "stopped",
  states: {
    stopped: {
      description: "Nothing is known to run. What is seen decides where it goes.",
      on: {
        look: [
          stop.unseen("unknown"),
          start.found("running"),
          stop.strays("stopping"),
          stop.hostSilent(),
          stop.hostLost(),
          stop.forgotten("removed"),
          stop.external("external"),
          stop.nothingToStop(),
          start.wanted("starting"),
        ],
      },
    },
    starting: {
      description: "Its checkout, program and credentials are got ready, and its pane is opened.",
      on: {
        prepared: [start.launch(), start.overtaken("stopped")],
        blocked: start.blocked("stalled"),
        look: [start.started("running"), start.startFailed("backoff"), start.overtaken("stopped")],
      },
    },
    running: {
      description: "Its process is alive.",
      on: {
        look: [
          stop.unseen("unknown"),
          fail.notRunnable("stalled"),
          fail.exited("backoff"),
          stop.changeWanted("draining"),
          stop.remains(),
          health.unhealthy("stopping"),
          health.rolled(),
          health.probe(),
        ],
        probed: health.probed(),
      },
    },
    draining: {
      description: "It is to be stopped, once it is not busy and it is its turn.",
      on: {
        look: [stop.reprieved("running"), stop.stop("stopping"), stop.askIfBusy()],
        probed: stop.busyAnswered(),
      },
    },
    stopping: {
      description: "TERM, the grace, then KILL, for its children too.",
      on: {
        look: [stop.takenOver(), stop.askAgain("draining"), stop.stopAgain(), stop.stopped("stopped")],
        leftNode: stop.leftNode(),
      },
    },
    backoff: {
      description: "It has ended, and waits to be run again.",
      on: { look: [fail.rerun("starting"), fail.clearPane("stopping"), fail.paneChanged("stopped")] },
    },
    stalled: {
      description: "Something that it needs is missing. That is checked again now and then.",
      on: {
        look: [start.stallMoot("backoff"), start.wanted()],
        prepared: start.launch("starting"),
        blocked: start.blocked(),
      },
    },
    unknown: {
      description: "tmux cannot be read, so nothing is done.",
      on: { look: stop.seenAgain("stopped") },
    },
    external: {
      description: "A session made by something else holds its name.",
      on: { look: [stop.externalGone("stopped"), stop.externalNamed("stopping")] },
    },
    removed: { type: "final" },
  },
});
