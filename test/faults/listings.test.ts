import { expect, it } from "vitest";
import { MINUTE, SECOND } from "../../src/system/clock.ts";
import { checkSafety } from "../support/invariants.ts";
import { Stage } from "./stage.ts";

it("one listing that shows other jobs but lacks ours does not end it", async () => {
  const stage = new Stage({ gpu: "always", web: "none", agent: "none" }, 1);
  checkSafety(stage);
  stage.start();
  await stage.advance(SECOND);
  stage.cluster.addJob({ name: "another" });

  const { slurm } = stage.loop.world;
  const honest = { ...slurm };
  slurm.jobs = async () => {
    Object.assign(slurm, honest);
    return (await slurm.jobs()).filter(({ name }) => name !== "gpu");
  };
  await stage.request({ type: "look" });
  await stage.advance(MINUTE);
  expect(stage.cluster.acts.map(({ kind }) => kind)).toEqual(["submit"]);
  expect(stage.allocation("gpu")).toMatchObject({ jobId: "1", ready: true });
});
