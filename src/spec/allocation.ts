import prettyMilliseconds from "pretty-ms";
import { DAY, MINUTE } from "../system/clock.ts";
import type { Intent } from "./intents.ts";
import { buildLanes } from "./lanes.ts";
import type { Report } from "./problems.ts";
import { quote } from "./refuse.ts";
import { defined, revisionOf } from "./revision.ts";
import type { WrittenAllocation } from "./schema/allocation.ts";
import { suggest } from "./suggest.ts";
import type { AllocationSpec, Size } from "./types.ts";

const DEFAULT_RELEASE_AFTER_IDLE = 30 * MINUTE;
const DEFAULT_PARK_AFTER_UNUSED = DAY;
const DEFAULT_SWITCH_LANE_AFTER = 10 * MINUTE;

/** Fills in the defaults, and checks the fields against each other. Undefined only after a report. */
export function buildAllocation(
  name: string,
  written: WrittenAllocation,
  intents: ReadonlyMap<string, Intent>,
  report: Report,
): AllocationSpec | undefined {
  const size = buildSize(written, intents, report);
  if (size === undefined) return undefined;
  const [first, ...rest] = buildLanes(written, size.gpus, report);
  if (first === undefined) return undefined;

  const { mode = "always", holder = "salloc" } = written;
  const lanes: AllocationSpec["lanes"] = [first, ...rest];
  const parks = mode === "always" && size.gpus > 0;
  const allocation: AllocationSpec = {
    name,
    revision: revisionOf({ size, lanes, holder }),
    mode,
    holder,
    ...size,
    renewBefore: written.renewBefore ?? "auto",
    releaseAfterIdle:
      mode === "on-demand" ? (written.releaseAfterIdle ?? DEFAULT_RELEASE_AFTER_IDLE) : "never",
    parkAfterUnused: parks ? (written.parkAfterUnused ?? DEFAULT_PARK_AFTER_UNUSED) : "never",
    switchLaneAfter: written.switchLaneAfter ?? DEFAULT_SWITCH_LANE_AFTER,
    paidAfter: written.paidAfter ?? "never",
    lanes,
  };
  checkTimings(allocation, written, report);
  return allocation;
}

function buildSize(
  written: WrittenAllocation,
  intents: ReadonlyMap<string, Intent>,
  report: Report,
): Size | undefined {
  const name = written.intent;
  if (name !== undefined && !intents.has(name)) {
    report(["intent"], () => `There is no intent ${quote(name)}. ${suggest(name, [...intents.keys()])}`);
    return undefined;
  }
  const intent = name === undefined ? undefined : intents.get(name);
  const { gpus = 0, cpus, memory, nodes = 1, time, minTime } = { ...intent, ...defined(written) };
  if (time === undefined) {
    report([], "It has no time limit. Add one, such as time: 12h, or an intent that has one.", "key");
    return undefined;
  }
  return defined({ gpus, cpus, memoryMb: memory, nodes, timeMs: time, minTimeMs: minTime });
}

function checkTimings(allocation: AllocationSpec, written: WrittenAllocation, report: Report): void {
  const { timeMs, minTimeMs = 0, renewBefore, paidAfter, lanes } = allocation;
  const time = `time (${prettyMilliseconds(timeMs)})`;
  if (minTimeMs > timeMs) report(["minTime"], `This is longer than ${time}. Shorten it, or raise time.`);
  if (typeof renewBefore === "number" && renewBefore >= timeMs) {
    report(
      ["renewBefore"],
      `This is not shorter than ${time}, so each job would be renewed at once. Shorten it.`,
    );
  }
  if (paidAfter === "never" && lanes.every(({ paid }) => paid)) {
    report(["lanes"], "Every lane is paid and paidAfter is never, so none can be used. Set paidAfter: 0s.");
  }
  // Whoever wrote `mode: always` knows that the job is kept. Whoever left it out would be billed for a surprise.
  if (written.mode === undefined && typeof written.releaseAfterIdle === "number") {
    report(
      ["releaseAfterIdle"],
      "The default mode, always, never releases the job. Add mode: on-demand.",
      "key",
    );
  }
}
