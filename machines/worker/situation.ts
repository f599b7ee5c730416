import type { Sighting } from "../../src/host/types.ts";
import type { Health, Seat } from "../../src/launch/types.ts";
import type { Replica } from "../../src/spec/types.ts";
import { SECOND } from "../../src/system/clock.ts";
import { chartsOver, type Situation } from "../chart.ts";
import { type Asked, isUnwanted, type Wish } from "../wish.ts";

/** For a worker that no spec of ours is known to have declared. */
const DEFAULT_GRACE_MS = 10 * SECOND;

/** What is wanted of one replica and what is seen of it. */
export interface WorkerView {
  replica: Replica | undefined;
  wish: Wish;
  /** A spec of this fleet is known to have declared it. */
  declared: boolean;
  sighting: Sighting;
  /** The login node that the loop runs on. */
  host: string;
  /** Its place in its allocation; `none` while that holds no job. Left out for a worker beside the watcher. */
  seat?: Seat | "none" | "unknown";
  /** The replica of the same worker that is taking an edit now, if that is another. */
  rollingSibling?: string;
  /** The user wants workers on other hosts brought here. */
  takeover: boolean;
  /** Why its last effect failed, if it did. */
  failure?: string;
}

/** What a worker's machine cannot observe, and so remembers. It is stored as it is, and may be lost. */
export interface WorkerMemory extends Asked {
  /** The run that the rest speaks of. */
  run?: string;
  startedAt?: number;
  /** That run's end has been counted. */
  counted?: boolean;
  /** That run is a step on a compute node, and has not been ended there. */
  onNode?: boolean;
  graceMs?: number;
  restarts?: number;
  failures?: number;
  /** Preparations in a row that found something missing. */
  blocks?: number;
  retryAt?: number;
  /** What was tried when it last failed. Anything else is tried at once. */
  failedTarget?: string;
  /** Another revision starts with a clean record. Another job gets one try, and then the backoff goes on. */
  failedRevision?: string;
  /** What last went wrong. */
  problem?: { reason: string; message: string };
  note?: string;
  /** When its host was first seen to be silent. */
  silentSince?: number;
  health?: Health & { at: number; badSince?: number; bad: number; everWell: boolean };
  /** Whether it was busy, as last asked while a change waits. */
  activity?: Health & { at: number; since: number };
  /** It is taking an edit, and its siblings wait until it is ready again. */
  rolling?: boolean;
}

export interface WorkerSituation extends WorkerView, Situation<WorkerMemory> {
  /** The end of its output. It costs a read, so it is only fetched to explain a stall. */
  lastWords(): string;
}

export const { createMachine, rule } = chartsOver<WorkerSituation>();

/** Its pane, whether or not the worker still runs in it. */
export function paneOf({ sighting }: WorkerView) {
  return sighting.kind === "running" || sighting.kind === "exited" ? sighting : undefined;
}

export function isRemote(view: WorkerView): boolean {
  return (paneOf(view)?.host ?? view.host) !== view.host;
}

/** Whether it can be probed: another login node's loopback is out of reach. */
export function isInReach(view: WorkerView): boolean {
  return !isRemote(view) || paneOf(view)?.mark.jobId !== undefined;
}

/** What should run and where, as one comparable text. Undefined where nothing can be started. */
export function targetOf({ replica, wish, seat }: WorkerView): string | undefined {
  if (wish !== "keep" || replica === undefined || typeof seat === "string") return undefined;
  return `${replica.worker.revision} ${seat?.jobId ?? ""}`;
}

/** A step outlives its pane, unseen. A start in a job ends it first; whatever else is next must do so too. */
export function mayHaveLostStep({ sighting, memory, wish, seat }: WorkerSituation): boolean {
  if (!memory.onNode || sighting.kind !== "absent") return false;
  return isUnwanted(wish) || (wish === "keep" && (seat === undefined || seat === "none"));
}

export type Change = "duplicate" | "stop" | "removal" | "restart" | "takeover" | "move" | "edit";

/** Why what is in its pane must go, if it must. */
export function changeOf(s: WorkerView & { memory: WorkerMemory }): Change | undefined {
  const mark = paneOf(s)?.mark;
  // This copy goes, because only of this one can it be asked whether it is busy.
  if (paneOf(s)?.twinOn !== undefined && s.wish !== "leave") return "duplicate";
  if (isUnwanted(s.wish)) return s.wish === "stop" ? "stop" : "removal";
  if (s.memory.asked === "restart") return "restart";
  if (s.wish === "leave") return undefined;
  if (s.takeover && isRemote(s)) return "takeover";
  if (mark === undefined || s.seat === "unknown") return undefined;
  if (
    mark.jobId !== undefined &&
    s.seat !== undefined &&
    (s.seat === "none" || s.seat.jobId !== mark.jobId)
  ) {
    return "move";
  }
  // With no seat to go to, a worker that was edited into an allocation stays where it is.
  return mark.revision !== s.replica?.worker.revision && s.seat !== "none" ? "edit" : undefined;
}

export function graceOf({ replica, memory }: WorkerSituation): number {
  return replica?.worker.stopGraceMs ?? memory.graceMs ?? DEFAULT_GRACE_MS;
}

export function stopEffect(s: WorkerSituation) {
  return {
    type: "stop",
    graceMs: graceOf(s),
    only: paneOf(s)?.twinOn === undefined ? undefined : "here",
  } as const;
}
