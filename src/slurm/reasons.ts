import type { Wait } from "./types.ts";

type Reading = [pattern: RegExp, outlook: Wait["outlook"], message: string];

const RELEASE = "`scontrol release` with the job's id lets it go on.";

/** The first match wins. */
const READINGS: Reading[] = [
  [/^(None)?$/, "clears", "The scheduler has not looked at it yet."],
  [/^Priority/, "clears", "Jobs of higher priority are ahead of it."],
  [/^Resources/, "clears", "It is waiting for resources to come free."],
  [/^BeginTime/, "clears", "Its earliest start time has not come yet."],
  [
    /^DependencyNeverSatisfied/,
    "never",
    "It depends on a job that failed. Take the dependency out of extraArgs.",
  ],
  [/^Dependency/, "clears", "It is waiting for a job that it depends on."],
  [/^Prolog/, "clears", "Its nodes are being prepared."],
  [/^Cleaning/, "clears", "It was requeued, and its last run is being cleaned up."],
  [/^Licenses/, "clears", "It is waiting for a licence."],
  [/^ReservationDeleted/, "never", "Its reservation was deleted. Change or remove `reservation`."],
  [/^Reservation/, "clears", "Its reservation has not begun, or is full."],

  [/^JobHeldAdmin/, "held", "An administrator has put it on hold. Ask them to release it."],
  [/^JobHeld/, "held", `It has been put on hold. ${RELEASE}`],
  [
    /^launch.failed.requeued.held/,
    "held",
    `It failed to launch on its node, and Slurm put it on hold. ${RELEASE}`,
  ],
  [/^JobHoldMaxRequeue|requeued.(in.)?held/i, "held", `It was requeued and put on hold. ${RELEASE}`],

  [
    /Reserved.for.maintenance/,
    "admin",
    "It would run into a maintenance window. Set `minTime` to accept a shorter job, or lower `time`.",
  ],
  [
    /^ReqNodeNotAvail|^Nodes.required.for.job/,
    "admin",
    "The nodes that it needs are down, drained or reserved. Wait, or add another lane.",
  ],
  [/^NodeDown/, "admin", "A node that it needs is down. Wait, or add another lane."],
  [
    /^Partition(Down|Inactive)/,
    "admin",
    "Its partition is closed. Wait for it to open, or add another lane.",
  ],
  [
    /Grp\w*RunMin/,
    "clears",
    "Your group's running jobs have booked all the time that it may hold at once. A lower `time` may fit sooner.",
  ],
  [
    /Grp\w*(Minutes|Wall)/,
    "admin",
    "Your group has used up its allowance of time. Ask for more, or change `account` or `qos`.",
  ],
  [/^QOSUsageThreshold/, "admin", "Your recent use is above what this QOS allows. Wait, or change `qos`."],

  [
    /^PartitionTimeLimit/,
    "never",
    "It asks for more time than its partition allows. Lower `time`, or change `partition`.",
  ],
  [
    /^PartitionNodeLimit/,
    "never",
    "Its partition does not allow that number of nodes. Change `nodes` or `partition`.",
  ],
  [
    /^PartitionConfig/,
    "never",
    "It asks for more time, nodes, CPUs or memory than its partition allows. Ask for less, or change `partition`.",
  ],
  [/^BadConstraints/, "never", "No node can satisfy it. Check `constraint`, `gpuTypes` and its size."],
  [
    /^MaxMemPerLimit/,
    "never",
    "It asks for more memory than a CPU or node may have. Lower `memory`, or raise `cpus`.",
  ],
  [/^InvalidAccount/, "never", "Its account is not valid. Change `account`."],
  [/^InvalidQOS/, "never", "Its QOS is not valid. Change `qos`."],
  [
    /^AccountNotAllowed|account.not.permitted/,
    "never",
    "Its account may not use this partition. Change `account` or `partition`.",
  ],
  [
    /^QOSNotAllowed|QOS.not.permitted/,
    "never",
    "Its QOS may not use this partition. Change `qos` or `partition`.",
  ],
  [
    /MaxWall\w*PerJob/,
    "never",
    "It asks for more time than one job may have. Lower `time`, or change `qos`.",
  ],
  [/Max\w*Per(Job|Node)/, "never", "It asks for more than one job may have. Ask for less, or change `qos`."],
  [/^QOSMin/, "never", "It asks for less than its QOS requires. Ask for more, or change `qos`."],

  [
    /Max(Submit)?Job|JobLimit/,
    "clears",
    "You have as many jobs as you may. It can start when one of them ends.",
  ],
  [/PerUser/, "clears", "Your other jobs hold as much as one user may. It can start when one of them ends."],
  [
    /Grp|PerAccount/,
    "clears",
    "Your group's jobs hold as much as it may. It can start when one of them ends.",
  ],
];

/** Slurm can print these in place of PENDING or RUNNING, and the reason then says little. */
const STATES: Record<string, Omit<Wait, "reason">> = {
  CONFIGURING: { outlook: "clears", message: "It has been granted, and its nodes are starting up." },
  SUSPENDED: { outlook: "clears", message: "It is suspended, usually to let a job of higher priority run." },
  STOPPED: {
    outlook: "held",
    message: "It was stopped by a signal. `scancel --signal=CONT` with its id lets it go on.",
  },
  COMPLETING: { outlook: "clears", message: "It was requeued, and its last run is being cleaned up." },
  REQUEUED: { outlook: "clears", message: "It is being put back in the queue." },
  REQUEUE_FED: { outlook: "clears", message: "It is being put back in the federation's queue." },
  REQUEUE_HOLD: { outlook: "held", message: `It was requeued and put on hold. ${RELEASE}` },
  SPECIAL_EXIT: { outlook: "held", message: `It was requeued and put on hold. ${RELEASE}` },
  RESV_DEL_HOLD: { outlook: "held", message: "Its reservation was deleted. Change or remove `reservation`." },
};

/** Why a job is not running. A reason that is not known is taken to clear, so that no job is cancelled for it. */
export function readWait(text: string, state = "PENDING"): Wait {
  const whole = text.replace(/^\((.*)\)$/s, "$1");
  const reason = /^(\w+),/.exec(whole)?.[1] ?? whole;
  const byState = STATES[state];
  if (byState) return { reason: reason === "None" ? state : reason, ...byState };
  const reading = READINGS.find(([pattern]) => pattern.test(whole));
  if (!reading) return { reason, outlook: "clears", message: `Slurm gives the reason "${whole}".` };
  return { reason, outlook: reading[1], message: reading[2] };
}
