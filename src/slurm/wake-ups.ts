import type { FSWatcher } from "node:fs";
import { basename, join } from "node:path";
import { listIfPresent } from "../system/files.ts";
import { watchPath } from "../system/watch-path.ts";
import type { OwnSteps } from "./own-steps.ts";
import { readRecord } from "./salloc-record.ts";
import { createSleepers } from "./sleepers.ts";
import type { Job, Slurm } from "./types.ts";

export interface WakeUps {
  watch: Slurm["watch"];
  close: Slurm["close"];
  /** Takes in each listing of the queue. */
  saw(jobs: readonly Job[]): void;
}

/** A job that is cleaning up is looked at again after this long, then twice as long, and so on, for its ending. */
const FIRST_SECOND_LOOK_MS = 50;
const MOST_SECOND_LOOKS = 11;

export function createWakeUps(env: NodeJS.ProcessEnv, folder: () => string, own: OwnSteps): WakeUps {
  let wake: (() => void) | undefined;
  let closed = false;
  let watcher: FSWatcher | undefined;
  let secondLook: NodeJS.Timeout | undefined;
  let looksByJob = new Map<string, number>();
  let waiting = new Set<string>();
  const sleepers = createSleepers(env, own, () => wake?.());

  const endedJobOf = (file: string) => {
    const record = readRecord(file);
    return record?.over ? record.jobId : undefined;
  };

  function watchSallocs(): void {
    const path = folder();
    watcher = watchPath(path, (name) => {
      // The folder itself is gone, as when /tmp is cleaned. The next call watches a new one.
      if (name === basename(path)) stopWatching();
      else if (endedJobOf(join(path, name)) !== undefined) wake?.();
    });
    // One may have ended between the last listing and now.
    const missed = (name: string) => waiting.has(endedJobOf(join(path, name)) ?? "");
    if (waiting.size > 0 && listIfPresent(path).some(missed)) setImmediate(() => wake?.());
  }

  function stopWatching(): void {
    watcher?.close();
    watcher = undefined;
  }

  return {
    watch(runningIds, onWake) {
      if (closed) return;
      wake = onWake;
      if (!watcher) watchSallocs();
      sleepers.keep(runningIds);
    },
    saw(jobs) {
      waiting = new Set(jobs.filter((job) => job.holder === "waiting").map((job) => job.id));
      const cleaning = jobs.filter((job) => job.owner === "us" && job.ending === "unknown");
      looksByJob = new Map(cleaning.map(({ id }) => [id, (looksByJob.get(id) ?? -1) + 1]));
      const looks = Math.min(...looksByJob.values());
      clearTimeout(secondLook);
      if (looks < MOST_SECOND_LOOKS) {
        secondLook = setTimeout(() => wake?.(), FIRST_SECOND_LOOK_MS * 2 ** looks).unref();
      }
    },
    close() {
      closed = true;
      wake = undefined;
      stopWatching();
      return sleepers.close();
    },
  };
}
