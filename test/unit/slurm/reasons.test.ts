import { expect, test } from "vitest";
import { readWait } from "../../../src/slurm/reasons.ts";

const REASONS = {
  clears: `None Priority Resources BeginTime Dependency Prolog Cleaning Licenses Reservation AssocMaxJobsLimit
    QOSMaxJobsPerUserLimit QOSMaxGRESPerUser MaxGRESPerAccount AssocGrpGRES QOSGrpCpuLimit AssocGrpCPURunMinutesLimit`,
  admin: `ReqNodeNotAvail NodeDown PartitionDown PartitionInactive AssocGrpBillingMinutes QOSGrpCPUMinutesLimit
    AssocGrpWallLimit QOSUsageThreshold`,
  never: `PartitionTimeLimit PartitionNodeLimit PartitionConfig BadConstraints MaxMemPerLimit InvalidAccount InvalidQOS
    AccountNotAllowed QOSNotAllowed QOSMaxWallDurationPerJobLimit AssocMaxGRESPerJob QOSMaxCpuMinutesPerJobLimit
    QOSMaxCpuPerNode QOSMinGRES DependencyNeverSatisfied`,
  held: "JobHeldUser JobHeldAdmin JobHoldMaxRequeue",
};

test.each(Object.entries(REASONS))("reasons with the outlook %s", (outlook, reasons) => {
  for (const reason of reasons.split(/\s+/)) {
    expect(readWait(reason)).toEqual({
      reason,
      outlook,
      message: expect.not.stringContaining("gives the reason"),
    });
  }
});

test.each([
  ["(ReqNodeNotAvail, UnavailableNodes:x[01-09],y7)", { reason: "ReqNodeNotAvail", outlook: "admin" }],
  ["ReqNodeNotAvail, May be reserved for other job", { reason: "ReqNodeNotAvail", outlook: "admin" }],
  [
    "ReqNodeNotAvail, Reserved for maintenance",
    { outlook: "admin", message: expect.stringContaining("minTime") },
  ],
  [
    "Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions",
    { outlook: "admin" },
  ],
  ["Job's QOS not permitted to use this partition (gpu allows high not low)", { outlook: "never" }],
  ["(launch failed requeued held)", { outlook: "held" }],
  ["SomethingNew", { outlook: "clears", message: expect.stringContaining("SomethingNew") }],
])("free text: %s", (text, expected) => {
  expect(readWait(text)).toMatchObject(expected);
});
