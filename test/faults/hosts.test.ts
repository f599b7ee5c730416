import { expect, it } from "vitest";
import { MINUTE, SECOND } from "../../src/system/clock.ts";
import { checkSafety } from "../support/invariants.ts";
import { Stage } from "./stage.ts";

/** The agent runs on login1, where no watcher is left. */
async function agentOnLogin1() {
  const stage = new Stage({ gpu: "none", web: "none", agent: "beside" }, 1);
  checkSafety(stage);
  const first = stage.start("login1");
  await stage.advance(SECOND);
  first.crash();
  await stage.advance(MINUTE);
  return stage;
}

const hostsOf = (stage: Stage) => stage.hosts.processes("agent").map(({ host }) => host);

/** Where the agent runs at the moment when a one-shot pass would exit. */
function whenSettled(stage: Stage): Promise<string[]> {
  return stage.clock.finish(
    new Promise((resolve) =>
      stage.loop.publisher.listen(({ settled }) => settled && resolve(hostsOf(stage))),
    ),
  );
}

it("a pass does not end before it has taken over from a silent host", async () => {
  const stage = await agentOnLogin1();
  stage.hosts.loseHost("login1");
  await stage.advance(MINUTE);
  stage.start("login2");
  expect(await whenSettled(stage)).toEqual(["login2"]);
});

it.each([false, true])("a lost state folder doubles no worker of another host (crash: %s)", async (crash) => {
  const stage = await agentOnLogin1();
  stage.loseState();
  stage.start("login2");
  await stage.advance(SECOND);
  expect(stage.worker("agent")?.state).toBe("unknown");
  if (crash) stage.restart("login2");
  expect(await whenSettled(stage)).toEqual(["login1"]);
  expect(stage.hosts.acts.map(({ kind }) => kind)).toEqual(["start"]);
});

it("a copy too many is stopped once it is seen, and is not busy", async () => {
  const stage = await agentOnLogin1();
  stage.hosts.freezeHost("login1");
  stage.loseState();
  stage.start("login2");
  await stage.advance(MINUTE);
  stage.launcher.setHealth("agent", "busy");
  stage.hosts.restoreHost("login1");
  await stage.advance(5 * MINUTE);
  expect(hostsOf(stage)).toEqual(["login1", "login2"]);
  stage.launcher.setHealth("agent", "idle");
  await stage.advance(MINUTE);
  expect(hostsOf(stage)).toEqual(["login1"]);
});
