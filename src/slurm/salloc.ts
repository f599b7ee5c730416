import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../system/errors.ts";
import { listIfPresent } from "../system/files.ts";
import { withoutComments } from "../system/script.ts";
import { signalProcess } from "../system/signal.ts";
import { watchPath } from "../system/watch-path.ts";
import { which } from "../system/which.ts";
import type { Sessions } from "../tmux/sessions.ts";
import { notOnPath } from "./call.ts";
import script from "./salloc.sh?raw";
import { allocationOf, newRecordName, readRecord, type SallocRecord } from "./salloc-record.ts";
import { classifySubmitError } from "./submit-errors.ts";
import type { JobRequest, Submission } from "./types.ts";

export interface SallocContext {
  sessions: Sessions;
  /** Holds the records. */
  folder: () => string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
}

type Session = Parameters<Sessions["open"]>[0];

/** For what writes nothing to the record: a salloc killed along with its shell, or a host out of inotify watches. */
const RECHECK_MS = 250;

/** Starts a salloc that waits in tmux, and resolves as soon as it has a job id or has ended. */
export async function submitSalloc(
  { sessions, folder, env, timeoutMs }: SallocContext,
  { jobName, mark }: JobRequest,
  args: readonly string[],
  cwd: string,
): Promise<Submission> {
  if (!which("salloc", env)) return { outcome: "refused", message: notOnPath("salloc") };
  if (!which("tmux", env)) {
    const message = "salloc waits in tmux, which is not on PATH. Install tmux, or set `holder: sbatch`.";
    return { outcome: "refused", message };
  }
  for (const name of listIfPresent(folder())) {
    if (allocationOf(name) === mark.allocation) endIfSilent(readRecord(join(folder(), name)));
  }

  const file = join(folder(), newRecordName(mark));
  writeFileSync(file, "", { mode: 0o600 });
  // A hang-up would make salloc withdraw its request. In a session of its own, it outlives tmux.
  const session: Session = {
    name: `${jobName}-alloc`,
    argv: [
      "setsid",
      "-w",
      "/bin/sh",
      "-c",
      withoutComments(script),
      "reconcile-salloc",
      file,
      "salloc",
      "--no-shell",
      ...args,
    ],
    env,
    cwd,
  };
  try {
    await openAnew(sessions, session);
  } catch (error) {
    if (!readRecord(file)?.process) {
      rmSync(file, { force: true });
      return { outcome: "unreachable", message: messageOf(error) };
    }
  }

  const record = await firstNews(file, timeoutMs);
  if (record?.jobId !== undefined) return { outcome: "accepted", jobId: record.jobId };
  if (!record?.over) {
    endIfSilent(record);
    return { outcome: "unclear", message: "salloc gave no answer in time." };
  }
  const failure = classifySubmitError(record.output);
  if (failure.outcome !== "unclear") rmSync(file, { force: true });
  return failure;
}

/** The salloc of an earlier request, if it still waits under that name, loses only its window. */
async function openAnew(sessions: Sessions, session: Session): Promise<void> {
  if ((await sessions.open(session)) === "opened") return;
  await sessions.close(session.name);
  if ((await sessions.open(session)) === "exists") {
    throw new Error(`Something else has just opened the tmux session ${session.name}.`);
  }
}

/** Left alive, a salloc without a job id could make a job at any later time. It has no request to withdraw. */
function endIfSilent(record: SallocRecord | undefined): void {
  if (!record || record.over || record.jobId !== undefined) return;
  if (record.process) signalProcess(-record.process.group, "SIGKILL");
  // One that has not begun will not, without its record.
  else rmSync(record.file, { force: true });
}

function firstNews(file: string, timeoutMs: number): Promise<SallocRecord | undefined> {
  const deadline = performance.now() + timeoutMs;
  return new Promise((resolve) => {
    const look = () => {
      const record = readRecord(file);
      if (record && record.jobId === undefined && !record.over && performance.now() < deadline) return;
      watcher?.close();
      clearInterval(timer);
      resolve(record);
    };
    const watcher = watchPath(file, look);
    const timer = setInterval(look, RECHECK_MS);
    look();
  });
}
