import { execTimes } from "../state/exec-times.ts";
import { HOUR } from "../system/clock.ts";
import type { AllocationStatus, FleetStatus } from "./types.ts";

/** Adds to each running job the GPU-hours that it has held, and those in which `exec` or a worker used it. */
export function withGpuHours(status: FleetStatus, stateFolder: string, now: number): FleetStatus {
  const tenantSince = new Map<string, number>();
  for (const { jobId, startedAt } of status.workers) {
    if (jobId && startedAt)
      tenantSince.set(jobId, Math.min(tenantSince.get(jobId) ?? now, Date.parse(startedAt)));
  }
  const add = (allocation: AllocationStatus): AllocationStatus => {
    const { jobId, gpus, nodes, startsAt, state } = allocation;
    if (!jobId || !gpus || !startsAt || (state !== "running" && state !== "releasing")) return allocation;
    const heldMs = Math.max(now - Date.parse(startsAt), 0);
    // Commands and workers may overlap, so the longer of the two is all that is certain.
    const usedMs = Math.max(execTimes(stateFolder, jobId).totalMs, now - (tenantSince.get(jobId) ?? now));
    const hours = (ms: number) => Number(((ms / HOUR) * gpus * nodes.length).toFixed(4));
    return { ...allocation, gpuHours: { held: hours(heldMs), used: hours(Math.min(usedMs, heldMs)) } };
  };
  return { ...status, allocations: status.allocations.map(add) };
}
