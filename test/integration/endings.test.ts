import { expect, test } from "vitest";
import { hasAccounting, hasSlurm } from "../support/cluster.ts";
import { aFleetOnSlurm, SLEEPER, SMALL, until, watch } from "../support/real.ts";

const PREEMPTION = [
  "PreemptType=preempt/partition_prio",
  "PreemptMode=CANCEL",
  "PartitionName=urgent Nodes=n300x PriorityTier=10 State=UP",
];

test.skipIf(!hasAccounting)(
  "preemption, a node's failure, a cancel and a requeue are told apart, and none stalls it",
  { timeout: 150_000 },
  async (context) => {
    const { fleet, cluster, jobs } = await aFleetOnSlurm(context, {
      slurm: { accounting: true, config: PREEMPTION },
    });
    const batch = { ...SMALL, holder: "sbatch", partition: "cpu" };
    await watch(fleet.spec({ allocations: { agent: { ...SMALL, gpus: 1 } } }));
    const replacedAfter = async (program: string, ...args: string[]) => {
      const old = fleet.allocation("agent")?.jobId;
      await cluster.slurm(program, ...args);
      await until(() => fleet.allocation("agent")?.ready && fleet.allocation("agent")?.jobId !== old);
      return fleet.events().findLast(({ reason }) => reason === "JobEnded")?.message;
    };
    const running = () => fleet.allocation("agent");

    expect(await replacedAfter("salloc", "--no-shell", "--partition=urgent", "--exclusive")).toMatch(
      /was preempted/,
    );
    const down = [`NodeName=${running()?.nodes[0]}`, "State=DOWN", "Reason=test"];
    expect(await replacedAfter("scontrol", "update", ...down)).toMatch(/lost its node/);
    expect(await replacedAfter("scancel", `${running()?.jobId}`)).toMatch(/was cancelled/);

    await fleet.spec({ allocations: { agent: { ...SMALL, gpus: 1 }, batch } }).ok("--wait");
    const id = fleet.allocation("batch")?.jobId;
    await cluster.slurm("scontrol", "requeue", `${id}`);
    await until(() => fleet.allocation("batch")?.state === "pending");
    await until(async () => (await jobs()).some((job) => job.includes("batch")));
    expect((await jobs()).filter((job) => job.includes("batch"))).toEqual([`${id} batch PD`]);
  },
);

test.skipIf(!hasSlurm)("a worker whose node fails is not said to have exited cleanly", async (context) => {
  const { fleet, cluster } = await aFleetOnSlurm(context);
  await watch(fleet.spec({ allocations: { a: SMALL }, workers: { w: { ...SLEEPER, allocation: "a" } } }));
  await fleet.ok("--wait");
  const { jobId, nodes } = fleet.allocation("a") ?? {};
  await until(async () => (await cluster.slurm("squeue", "--steps", "--format=%j")).includes("default:w"));
  await cluster.slurm("scontrol", "update", `NodeName=${nodes?.[0]}`, "State=DOWN", "Reason=test");
  const replacement = () => fleet.published()?.workers.find((one) => one.ready && one.jobId !== jobId);
  await until(replacement);
  const messages = fleet.events().map(({ message }) => message);
  expect(messages).toContain(`Job ${jobId} lost its node.`);
  expect(messages).not.toContain("It exited with code 0.");
});
