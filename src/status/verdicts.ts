import type { AllocationStatus, FleetStatus, WorkerStatus } from "./types.ts";

export type Row = AllocationStatus | WorkerStatus;

export function rowsOf({ allocations, workers }: FleetStatus): Row[] {
  return [...allocations, ...workers];
}

export function rowsNamed(status: FleetStatus, name: string): Row[] {
  return rowsOf(status).filter((row) => ("worker" in row ? isReplicaNamed(row, name) : row.name === name));
}

/** A worker's name means all its replicas, and `NAME-1` the first alone. */
export function isReplicaNamed({ name, worker }: { name: string; worker: string }, typed: string): boolean {
  return typed === name || typed === worker || (name === worker && typed === `${name}-1`);
}

/** Waiting will not help it. */
export function needsPerson(row: Row): boolean {
  return row.state === "stalled" || row.state === "unknown";
}

/** It is as the user asked: ready, or at rest on purpose. */
export function isAsAsked(row: Row): boolean {
  if (row.state === "stopped") return row.reason !== "NotStarted";
  return row.ready || row.state === "idle" || row.state === "external";
}

/** Nothing of ours is left of it. */
export function isGone(row: Row): boolean {
  return row.state === "stopped" || row.state === "external" || (row.reason === "SlurmMissing" && !row.jobId);
}

export function isDown(status: FleetStatus): boolean {
  return status.settled && rowsOf(status).every(isGone);
}
