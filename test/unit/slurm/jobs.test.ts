import { describe, expect, test } from "vitest";
import type { Call } from "../../../src/slurm/call.ts";
import { JOB_FIELDS, listJobs } from "../../../src/slurm/jobs.ts";
import { formatMark } from "../../../src/slurm/ownership.ts";

type Row = Partial<Record<(typeof JOB_FIELDS)[number], string>>;

const RUNNING: Row = {
  JobID: "41",
  Name: "build",
  State: "RUNNING",
  Reason: "None",
  Comment: "(null)",
  WorkDir: "/home/ada",
  BatchFlag: "0",
  RestartCnt: "0",
  SubmitTime: "1000",
  StartTime: "2000",
  EndTime: "5600",
  TimeLimit: "1:00:00",
  Partition: "gpu",
  NodeList: "g1",
  NumNodes: "1",
  NumCPUs: "8",
};

/** Answers as squeue would, in the format that was asked for. */
function list(rows: Row[], alter = (reply: string) => reply, stderr = "") {
  const call: Call = async (_, args) => {
    const separator = /^--Format=JobID:([^,]+),/.exec(args.at(-1)!)![1];
    const line = (cells: string[]) => cells.map((cell) => `${cell}${separator}`).join("");
    const lines = rows.map((row) => line(JOB_FIELDS.map((field) => row[field] ?? RUNNING[field] ?? "N/A")));
    const stdout = alter([line(JOB_FIELDS.map((field) => field.toUpperCase())), ...lines].join("\n"));
    return { outcome: "ok", exitCode: 0, stdout, stderr };
  };
  return listJobs(call, { fleet: "lab", env: { HOME: "/nonexistent/ada" } });
}

const read = async (row: Row) => (await list([row]))[0];

describe("states", () => {
  test.each([
    ["COMPLETED", "completed"],
    ["CANCELLED", "cancelled"],
    ["FAILED", "failed"],
    ["TIMEOUT", "timeLimit"],
    ["NODE_FAIL", "nodeFailure"],
    ["BOOT_FAIL", "nodeFailure"],
    ["PREEMPTED", "preempted"],
    ["DEADLINE", "failed"],
    ["OUT_OF_MEMORY", "failed"],
    ["REVOKED", "failed"],
  ])("%s has ended as %s", async (State, ending) => {
    expect(await read({ State })).toMatchObject({ phase: "ended", state: State, ending, wait: undefined });
  });

  test.each(["RUNNING", "SIGNALING", "RESIZING"])("%s runs", async (State) => {
    expect(await read({ State })).toMatchObject({ phase: "running", started: true, endsAt: 5_600_000 });
  });

  test.each([
    ["PENDING", "", "clears"],
    ["CONFIGURING", "g1", "clears"],
    ["SUSPENDED", "g1", "clears"],
    ["STOPPED", "g1", "held"],
    ["REQUEUED", "", "clears"],
    ["REQUEUE_FED", "", "clears"],
    ["REQUEUE_HOLD", "", "held"],
    ["SPECIAL_EXIT", "", "held"],
    ["RESV_DEL_HOLD", "", "held"],
    ["EXPEDITING", "", "clears"],
    ["YET_TO_COME", "g1", "clears"],
  ])("%s is live but cannot run a step", async (State, NodeList, outlook) => {
    const job = await read({ State, NodeList });
    expect(job).toMatchObject({ phase: "pending", started: NodeList !== "", wait: { outlook } });
  });

  test.each<[Row, string]>([
    [{ Reason: "TimeLimit" }, "timeLimit"],
    [{ EndTime: "5611" }, "timeLimit"],
    [{ Reason: "TimeLimit", RestartCnt: "1", EndTime: "5600" }, "timeLimit"],
    [{ Reason: "NodeDown" }, "nodeFailure"],
    [{ Reason: "NonZeroExitCode" }, "failed"],
    [{ PreemptTime: "2400" }, "preempted"],
    [{ PreemptTime: "2400", Reason: "TimeLimit" }, "preempted"],
    [{ State: "STAGE_OUT" }, "unknown"],
    [{ RestartCnt: "1" }, "unknown"],
  ])("COMPLETING with %j is %s", async (row, ending) => {
    expect(await read({ State: "COMPLETING", EndTime: "2500", ...row })).toMatchObject({
      phase: "ended",
      ending,
    });
  });

  test("COMPLETING with the times of its next run is a requeue", async () => {
    expect(await read({ State: "COMPLETING", RestartCnt: "1" })).toMatchObject({ phase: "pending" });
  });

  test("a job without a time limit has no end", async () => {
    expect((await read({ TimeLimit: "UNLIMITED" }))?.endsAt).toBeUndefined();
  });
});

test.each<[Row, number]>([
  [{}, 0],
  [{ "tres-per-node": "gpu:2" }, 2],
  [{ "tres-per-node": "gres:gpu" }, 1],
  [{ "tres-per-node": "gres:gpu:h200:4" }, 4],
  [{ "tres-per-node": "gres/gpu:3090:2,gres/gpumem:20" }, 2],
  [{ "tres-per-node": "gres/gpu:a100_1g.5gb" }, 1],
  [{ "tres-per-node": "gres/gpumem:20" }, 0],
  [{ "tres-per-job": "gres/gpu=6", NumNodes: "2" }, 3],
  [{ "tres-alloc": "cpu=8,gres/gpu=4,gres/gpu:l40=4", NumNodes: "2" }, 2],
])("%j is %i GPUs a node", async (row, gpus) => {
  expect(await read(row)).toMatchObject({ gpus });
});

describe("ownership", () => {
  const mark = { allocation: "a:b c", generation: 12, revision: "9f", lane: "shared/h200;é" };

  test.each(["%", "site=1;%", "%billing7", "a\n% b"])("the mark is found in %j", async (comment) => {
    const job = await read({ Comment: comment.replace("%", formatMark("lab", mark)) });
    expect(job).toMatchObject({ owner: "us", mark });
  });

  test.each<[Row, string]>([
    [{}, "stranger"],
    [{ Comment: formatMark("lab2", mark) }, "otherFleet"],
    [{ Comment: "reconcile/2:lab:more" }, "us"],
    [{ Comment: "reconcile/2:lab2:more" }, "otherFleet"],
    [{ WorkDir: "/nonexistent/ada/.local/state/reconcile/lab/jobs" }, "us"],
    [{ WorkDir: "/nonexistent/ada/.local/state/reconcile/lab2/jobs" }, "otherFleet"],
  ])("%j belongs to %s", async (row, owner) => {
    expect(await read(row)).toMatchObject({ owner });
  });
});

describe("a reply", () => {
  test("cut off anywhere inside a row is garbled", async () => {
    let whole = "";
    await list([{}], (reply) => (whole = reply));
    const headerEnd = whole.indexOf("\n");
    for (let length = 0; length < whole.length; length++) {
      if (length === headerEnd || length === headerEnd + 1) continue;
      await expect(list([{}], () => whole.slice(0, length))).rejects.toMatchObject({ kind: "garbled" });
    }
  });

  test.each<Row>([{ JobID: "x" }, { State: "" }, { State: "g1" }, { SubmitTime: "soon" }])(
    "with %j is garbled",
    async (row) => {
      await expect(list([row])).rejects.toMatchObject({ kind: "garbled" });
    },
  );

  test("stands when Slurm only complains of its own configuration", async () => {
    const stderr = "squeue: error: Ignoring obsolete FastSchedule=1 option.";
    expect(await list([{}], undefined, stderr)).toHaveLength(1);
  });

  test("of 20,000 jobs is read whole", async () => {
    const jobs = await list(Array.from({ length: 20_000 }, (_, index) => ({ JobID: `${index + 1}` })));
    expect([jobs.length, jobs.at(-1)?.id]).toEqual([20_000, "20000"]);
  });
});
