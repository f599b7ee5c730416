import type { AllocationStatus, WorkerStatus } from "../status/types.ts";
import type { Screen } from "./screen.ts";
import { span } from "./time.ts";

const BAR_CELLS = 8;
const NONE = "-";

/** One kind of resource as a table. The state is the second column. */
export interface Layout<R> {
  headings: string[];
  /** See `ColumnOptions.spare`. */
  spare: number[];
  cells(group: [R, ...R[]], now: number, screen: Screen): string[];
}

export const ALLOCATIONS: Layout<AllocationStatus> = {
  headings: ["ALLOCATION", "STATE", "JOB", "LANE", "NODES", "TIME LEFT", "GPU-HOURS"],
  spare: [4, 3],
  cells([one], now, screen) {
    const { name, state, jobId, lane, nodes, gpuHours } = one;
    const where = nodes.length > 1 ? `${nodes[0]} +${nodes.length - 1}` : nodes[0];
    const hours = gpuHours && `${gpuHours.held.toFixed(1)} held, ${gpuHours.used.toFixed(1)} used`;
    return [name, state, jobId, lane, where, timeLeft(one, now, screen), hours].map((cell) => cell ?? NONE);
  },
};

export const WORKERS: Layout<WorkerStatus> = {
  headings: ["WORKER", "STATE", "READY", "RESTARTS", "UP", "PID", "WHERE"],
  spare: [5, 6],
  cells(group, now, { unicode }) {
    const [{ name, worker, state, reason, pid, host, jobId, node }] = group;
    const alone = group.length === 1;
    const ages = group.flatMap(({ startedAt }) => (startedAt ? now - Date.parse(startedAt) : []));
    return [
      alone ? name : `${worker} ${unicode ? "×" : "x"}${group.length}`,
      reason === "Busy" ? `${state} (busy)` : state,
      `${group.filter(({ ready }) => ready).length}/${group.length}`,
      String(group.reduce((sum, { restarts }) => sum + restarts, 0)),
      ages.length > 0 ? span(Math.min(...ages)) : NONE,
      alone && pid ? String(pid) : NONE,
      jobId ? `job ${jobId}${alone ? ` on ${node}` : ""}` : (host ?? NONE),
    ];
  },
};

function timeLeft({ state, startsAt, endsAt }: AllocationStatus, now: number, { unicode }: Screen) {
  const [start, end] = [Date.parse(startsAt ?? ""), Date.parse(endsAt ?? "")];
  if (state === "pending" && !endsAt) return start > now ? `starts in ~${span(start - now)}` : undefined;
  if (!(end > start)) return state === "running" ? "no limit" : undefined;
  const full = Math.round(Math.min(Math.max((end - now) / (end - start), 0), 1) * BAR_CELLS);
  const [left, spent] = unicode ? ["█", "░"] : ["#", "."];
  return `${left.repeat(full)}${spent.repeat(BAR_CELLS - full)} ${span(end - now)}`;
}
