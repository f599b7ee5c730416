import { expect, test } from "vitest";
import { SimulatedLauncher } from "../../../src/simulator/launcher.ts";
import type { Fleet, Replica } from "../../../src/spec/types.ts";
import { MINUTE } from "../../../src/system/clock.ts";
import { SimulatedClock } from "../../support/simulated-clock.ts";

const replica: Replica = {
  name: "w",
  index: 1,
  worker: { name: "w", revision: "r1", replicas: 1, command: ["w"], env: {}, stopGraceMs: 0 },
};
const fleet: Fleet = {
  name: "lab",
  file: "/lab.yaml",
  resyncMs: MINUTE,
  allocations: [],
  workers: [replica.worker],
  cursor: { install: false, installUrl: "", workerDirRoot: "/" },
};

test("a preparation can be blocked, delayed and aborted", async () => {
  const clock = new SimulatedClock();
  const launcher = new SimulatedLauncher(clock);
  const abort = new AbortController();
  const prepare = () => launcher.prepare(fleet, replica, { jobId: "7", node: "n1", cpus: 1 }, abort.signal);
  launcher.block("w", "NoCredentials");
  expect(await prepare()).toMatchObject({ ready: false, reason: "NoCredentials" });

  launcher.unblock("w");
  launcher.delay("w", MINUTE);
  const began = clock.now();
  expect(await clock.finish(prepare())).toMatchObject({ launch: { mark: { revision: "r1", jobId: "7" } } });
  expect(clock.now() - began).toBe(MINUTE);

  const aborted = prepare();
  abort.abort();
  expect(await aborted).toMatchObject({ ready: false });
  expect(clock.pendingTimers).toBe(0);
});
