import { expect, it } from "vitest";
import { failureOf } from "./explain.ts";
import type { Shape } from "./fleets.ts";
import type { Step } from "./schedule.ts";

/** Shrunk schedules that once broke a rule. A seed would give another schedule as soon as an action is added. */
const FOUND: Record<string, [shape: Partial<Shape>, steps: string]> = {
  "an edit during the first look at tmux": [{}, "external 0 0 0, pause 0 0 0"],
  "strays beside a session that the user started": [{}, "external 0 0 0, killServer 0 3 0"],
  "a thawed watcher with an old view": [
    { gpu: "always", web: "edited" },
    "freezeAfter 0 0 0, freezeAfter 0 0 0, mend 0 0 0, killPane 0 0 0, secondWatcher 0 0 70",
  ],
  "an agent that takes a task after a stop has failed": [
    { gpu: "always", agent: "placed" },
    "wait 0 0 0, outage 0 0 0, down 0 0 0, busy 0 0 0, wait 0 0 40",
  ],
  "a crash loop that moves to another job": [
    { gpu: "always", agent: "placed" },
    "unclearSubmit 55 0 0, crashLoop 64 0 0, wait 0 0 70",
  ],
  "strays on a host whose tmux server has died": [
    { gpu: "always", agent: "beside" },
    "freezeAfter 0 0 0, killServer 0 9 0, secondWatcher 0 0 70",
  ],
  "the removal of an agent on another host": [
    { gpu: "always", agent: "beside" },
    "secondWatcher 0 0 0, freeze 0 0 0, editAgent 0 0 40",
  ],
  "an agent that was busy when it went out of reach": [
    { gpu: "always" },
    "editAgent 37 0 0, busy 0 0 0, pause 0 0 0, secondWatcher 0 0 0, freeze 0 0 0, editAgent 14 0 40",
  ],
  "a removed worker that turns up again in a failed look": [
    { gpu: "always", agent: "placed" },
    "wait 0 0 0, editGpu 78 0 70, failTmux 0 0 70",
  ],
  "a step that outlives its pane, of a worker that leaves its allocation": [
    { gpu: "always", agent: "placed" },
    "wait 0 0 0, editAgent 0 0 0, killServer 0 9 0, editAgent 5 0 0",
  ],
  "the same, where the host is lost as the step starts": [
    { gpu: "always" },
    "editWeb 35 0 0, loseHost 0 0 0, editWeb 7 0 0",
  ],
  "an empty listing that hides an ended job, before a submit times out": [
    { gpu: "always" },
    "refuse 0 1 0, pause 57 0 0, unclearSubmit 0 0 40, emptyListing 10 0 70",
  ],
  "a failed stop that is no longer wanted": [
    { gpu: "always", web: "two" },
    "wait 0 0 0, failTmux 0 0 0, editWeb 21 0 0, halfSaved 0 0 0",
  ],
  "a release that waits out its backoff, after the state folder was lost": [
    { gpu: "always", agent: "edited" },
    "wait 0 0 0, wait 0 0 0, loseState 0 0 0, wait 0 0 0, wait 0 0 0, wait 0 0 0, killServer 0 0 0, killServer 0 0 0, outage 0 0 0, editGpu 8 0 70",
  ],
  "a job that is wanted again while it drains, and is renewed at once": [
    { gpu: "always" },
    "wait 0 0 12, crashAfter 67 3 0, editGpu 8 0 270, work 0 0 270, editGpu 0 0 0",
  ],
  "a takeover while the spec is half saved": [
    { gpu: "always", agent: "beside" },
    "secondWatcher 0 0 0, crashAfter 0 7 0, endJob 0 0 0, crashAfter 0 0 5, endJob 0 0 0, crashAfter 0 0 70, halfSaved 0 0 0, pass 15 0 0",
  ],
  "a worker whose job has ended unheard": [
    { gpu: "always", agent: "placed" },
    "loseWakeUps 0 0 0, wait 0 0 40, wait 0 0 12, wait 0 0 40, endJob 0 0 0, wait 0 0 40, endJob 0 0 0",
  ],
  "a forced stop in the moment that a look fails": [
    { gpu: "always", web: "placed" },
    "wait 0 0 1, loseReply 22 1 12, stop 0 3 0",
  ],
  "an exited copy with children, on a host whose note was lost": [
    { gpu: "always", web: "two" },
    "loseState 0 0 0, freezeHost 0 0 0, exit 0 2 0, secondWatcher 0 0 0, freezeHost 33 0 0, mend 51 0 270, loseState 0 0 0",
  ],
  "an exited pane on a host that was frozen while the state folder was lost": [
    { gpu: "always", agent: "placed" },
    "wait 0 0 0, freezeHost 0 0 0, secondWatcher 0 0 0, loseState 0 0 12",
  ],
  "a cancel of a job that no watcher lived to store, and that Slurm has forgotten": [
    { gpu: "always" },
    "crashBefore 17 0 40, crashBefore 58 7 0, endJob 0 0 0, crashBefore 0 1 12, adminCancel 0 0 0, crashBefore 0 0 270, crashBefore 0 0 40",
  ],
  "a late request that passes for the answer to the next": [
    { gpu: "always" },
    "wait 0 0 282, unclearSubmit 47 0 282, unclearSubmit 13 0 29, endJob 45 0 0",
  ],
};

it.each(Object.entries(FOUND))("%s breaks no rule", async (_, [shape, steps]) => {
  const schedule = {
    shape: { gpu: "none", web: "none", agent: "none", ...shape } as const,
    steps: steps.split(", ").map((step) => {
      const [action, ...numbers] = step.split(" ");
      return [action, ...numbers.map(Number)] as Step;
    }),
  };
  expect(await failureOf(schedule)).toBeUndefined();
});
