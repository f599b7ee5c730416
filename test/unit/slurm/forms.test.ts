import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Call } from "../../../src/slurm/call.ts";
import { findCanceller } from "../../../src/slurm/canceller.ts";
import { expandHostlist } from "../../../src/slurm/hostlist.ts";
import { readRecord } from "../../../src/slurm/salloc-record.ts";
import { parseSlurmDuration, parseTime } from "../../../src/slurm/time.ts";
import { DAY, HOUR, SECOND } from "../../../src/system/clock.ts";

test.each([
  ["2:05", 125 * SECOND],
  ["12:00:00", 12 * HOUR],
  ["400-06:00:00", 400 * DAY + 6 * HOUR],
  ["UNLIMITED", undefined],
  ["NOT_SET", undefined],
  ["INVALID", undefined],
  ["Partition_Limit", undefined],
])("the duration %s", (text, ms) => {
  expect(parseSlurmDuration(text)).toBe(ms);
});

test.each([
  ["1700000000", 1_700_000_000_000],
  ["2030-05-06T07:08:09", new Date(2030, 4, 6, 7, 8, 9).getTime()],
  ["N/A", undefined],
  ["0", undefined],
])("the time %s", (text, ms) => {
  expect(parseTime(text)).toBe(ms);
});

test.each([
  ["", []],
  ["r7-[08-10]", ["r7-08", "r7-09", "r7-10"]],
  ["k12-003,k14-001", ["k12-003", "k14-001"]],
  ["a-[001-002,005],b-[9-10]", ["a-001", "a-002", "a-005", "b-9", "b-10"]],
  ["r[1-2]n[3,5]-ib", ["r1n3-ib", "r1n5-ib", "r2n3-ib", "r2n5-ib"]],
])("the node list %j", (list, nodes) => {
  expect(expandHostlist(list)).toEqual(nodes);
});

test.each([
  [`7|CANCELLED by ${process.getuid?.()}`, { by: "us" }],
  ["Welcome\n7|CANCELLED by 54321", { by: "other", user: "uid 54321" }],
  ["7|CANCELLED", { by: "unknown" }],
  ["7|RUNNING", { by: "notYet" }],
  ["77|CANCELLED by 54321", { by: "notYet" }],
])("sacct's %j", async (stdout, canceller) => {
  const call: Call = async (program) => ({
    outcome: program === "sacct" ? "ok" : "failed",
    exitCode: 0,
    stdout,
    stderr: "",
  });
  expect(await findCanceller(call, "7")).toEqual(canceller);
});

test.each([
  ["salloc: Pending job allocation 31\n", { jobId: "31", granted: false, over: false }],
  ["salloc: Pending job allocation 3", { jobId: undefined }],
  [
    "Welcome\nsalloc: Granted job allocation 31\n\nreconcile: exit 0\n",
    { jobId: "31", granted: true, over: true },
  ],
  [
    "salloc: Job allocation 31 has been revoked.\n\nreconcile: exit 1\n",
    { jobId: "31", granted: false, over: true },
  ],
])("salloc's %j", (text, expected) => {
  const folder = mkdtempSync(join(tmpdir(), "record-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "salloc.a.b.2.ff");
  writeFileSync(file, text);
  expect(readRecord(file)).toMatchObject({ allocation: "a.b", generation: 2, ...expected });
});
