import { describe, expect, test } from "vitest";
import { requestArgs } from "../../../src/slurm/request.ts";
import { submitBatch } from "../../../src/slurm/sbatch.ts";
import { classifySubmitError } from "../../../src/slurm/submit-errors.ts";

const failed = (why: string) => `sbatch: error: Batch job submission failed: ${why}`;
const policy = (limit: string) =>
  `sbatch: error: ${limit}\n${failed("Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)")}`;

describe("a failed submit", () => {
  test.each([
    [failed("Socket timed out on send/recv operation"), "unclear"],
    [failed("Unable to contact slurm controller (send failure)"), "unclear"],
    [failed("Unable to contact slurm controller (receive failure)"), "unclear"],
    [failed("Zero Bytes were transmitted or received"), "unclear"],
    [failed("Unexpected missing socket error"), "unclear"],
    ["salloc: error: Unable to allocate resources: Connection timed out", "unclear"],
    ["Killed", "unclear"],
    ["", "unclear"],
    [failed("Unable to contact slurm controller (connect failure)"), "unreachable"],
    [policy("AssocMaxSubmitJobLimit"), "limit"],
    [policy("QOSMaxSubmitJobPerUserLimit"), "limit"],
    [failed("Resource temporarily unavailable"), "limit"],
    [policy("QOSMaxWallDurationPerJobLimit"), "refused"],
    [policy("QOSMinGRES"), "refused"],
    [failed("Requested node configuration is not available"), "refused"],
    [`Jobs that timed out are not refunded.\n${failed("Invalid qos specification")}`, "refused"],
    ["salloc: unrecognized option '--fast'", "refused"],
    ["salloc: error: Invalid --mem specification", "refused"],
  ])("%j is %s", (stderr, outcome) => {
    expect(classifySubmitError(stderr).outcome).toBe(outcome);
  });

  test("keeps the cause from the lines before, and drops the banner", () => {
    const stderr = `Welcome!\nsbatch: error: Name a project\n${failed("Unspecified error")}`;
    expect(classifySubmitError(stderr)).toEqual({
      outcome: "refused",
      message: "Name a project; Batch job submission failed: Unspecified error.",
    });
  });
});

describe("sbatch's answer", () => {
  const answer = (stdout: string) =>
    submitBatch(
      async () => ({ outcome: "ok", exitCode: 0, stdout, stderr: "sbatch: using the default" }),
      [],
      "/",
    );

  test.each(["512", "512;north", "Submitted batch job 512 on cluster north", "4 hours left\n512\nBye"])(
    "%j is job 512",
    async (stdout) => {
      expect(await answer(stdout)).toEqual({ outcome: "accepted", jobId: "512" });
    },
  );

  test("without an id is unclear", async () => {
    expect(await answer("Welcome!")).toMatchObject({ outcome: "unclear" });
  });
});

describe("a request's options", () => {
  const size = { gpus: 0, nodes: 1, timeMs: 61_000 };
  const lane = { name: "default", paid: false, extraArgs: [] };

  test("ask for no GRES without GPUs, and round the time up", () => {
    expect(requestArgs(size, lane, {})).toEqual(["--nodes=1", "--ntasks-per-node=1", "--time=2"]);
  });

  test("join the nodes to keep off, and end with extraArgs", () => {
    const args = requestArgs(
      { ...size, gpus: 2, cpus: 8, memoryMb: 512, minTimeMs: 60_000 },
      { ...lane, gpuType: "h200", exclude: "g[1-2]", extraArgs: ["--switches=1"] },
      {},
      ["g7"],
    );
    expect(args.join(" ")).toBe(
      "--nodes=1 --ntasks-per-node=1 --cpus-per-task=8 --mem=512M --gres=gpu:h200:2 --time=2 --time-min=1 --exclude=g[1-2],g7 --switches=1",
    );
  });

  test("take the site's exported defaults only where the lane is silent", () => {
    const env = { SALLOC_ACCOUNT: "lab", SBATCH_QOS: "high", SBATCH_PARTITION: "cpu" };
    expect(requestArgs(size, { ...lane, partition: "gpu" }, env).slice(3)).toEqual([
      "--partition=gpu",
      "--account=lab",
      "--qos=high",
    ]);
  });
});
