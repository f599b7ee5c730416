import { serves } from "../../machines/allocation/serves.ts";
import type { AllocationStatus } from "../status/types.ts";
import { EXIT, UserError } from "../system/errors.ts";

/** The allocation that was named. With no name, the only one. */
export function allocationNamed<T extends { name: string }>(allocations: T[], typed?: string): T {
  const found = findNamed(allocations, typed);
  if (found) return found;
  const names = allocations.map(({ name }) => name).join(", ");
  if (names === "") {
    throw new UserError("The spec declares no allocation. Add one, or use `exec --standalone`.", EXIT.usage);
  }
  const cause = typed === undefined ? "Say which allocation" : `"${typed}" is not an allocation. Say which`;
  throw new UserError(`${cause}: ${names}.`, EXIT.usage);
}

export function findNamed<T extends { name: string }>(allocations: T[], typed?: string): T | undefined {
  if (typed !== undefined) return allocations.find(({ name }) => name === typed);
  return allocations.length === 1 ? allocations[0] : undefined;
}

export type ReadyRow = AllocationStatus & { jobId: string };

/** Whether its job runs, and has the time that the caller needs. */
export function isReady(row: AllocationStatus, need: { since: number; needsMs: number }): row is ReadyRow {
  const time = (iso: string | null) => (iso === null ? undefined : Date.parse(iso));
  const job = { startsAt: time(row.startsAt), endsAt: time(row.endsAt) };
  return row.ready && row.jobId !== null && serves(job, need);
}
