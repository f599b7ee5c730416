import { SECOND } from "../system/clock.ts";
import { checkCursorArgs, NO_POOL } from "./extra-args.ts";
import { expandProgram, isRemote, type Origin, writtenPath } from "./paths.ts";
import { type Report, within } from "./problems.ts";
import { defined, revisionOf } from "./revision.ts";
import type { WrittenWorker } from "./schema/worker.ts";
import type { CursorWorker, HealthSpec, Repo, WorkerSpec } from "./types.ts";

const DEFAULT_STOP_GRACE = 10 * SECOND;
const DEFAULT_PROBE_INTERVAL = 30 * SECOND;
const DEFAULT_FAILURES = 3;

/** Five probes 30 s apart outlast the 90 s after which a Cursor worker reconnects by itself. */
const DEFAULT_CURSOR_FAILURES = 5;

export interface WorkerContext extends Origin {
  /** Only as the file gives it: a variable that differs between two shells must not restart anyone. */
  workerDirRoot?: string;
}

/** Fills in the defaults, and checks the fields against each other. */
export function buildWorker(
  name: string,
  written: WrittenWorker,
  context: WorkerContext,
  report: Report,
): WorkerSpec {
  checkKind(written, report);
  checkEnv(written, within(report, "env"));
  const launch = defined({
    command: written.command && expandProgram(written.command, context),
    cursor: written.cursor && buildCursor(written.cursor, context, within(report, "cursor")),
    dir: writtenPath(written.dir, context, report, ["dir"]),
    env: written.env ?? {},
    envFile: writtenPath(written.envFile, context, report, ["envFile"]),
    repo: written.repo && buildRepo(written.repo, context, within(report, "repo")),
    allocation: written.allocation,
  });
  const usesRoot = launch.dir === undefined && (launch.repo ?? launch.cursor) !== undefined;
  return defined({
    name,
    revision: revisionOf({ ...launch, root: usesRoot ? context.workerDirRoot : undefined }),
    replicas: written.replicas ?? 1,
    ...launch,
    health: buildHealth(written, context, within(report, "health")),
    stopGraceMs: written.stopGrace ?? DEFAULT_STOP_GRACE,
  });
}

function checkKind({ command, cursor, repo, dir, replicas = 1 }: WrittenWorker, report: Report): void {
  if (command && cursor) report(["command"], "A worker has command or cursor, not both. Remove one.", "key");
  if (!command && !cursor) report([], "It has nothing to run. Add a command, or cursor: true.", "key");
  if (replicas > 1 && dir !== undefined && (repo ?? cursor)) {
    report(["dir"], `${replicas} replicas would share one checkout. Remove dir, and each gets its own.`);
  }
}

function checkEnv({ env, cursor }: WrittenWorker, report: Report): void {
  for (const name of Object.keys(env ?? {})) {
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      report([name], "This is not a variable's name. Use letters, digits and _, with no digit first.", "key");
    } else if (cursor && name === "CURSOR_WORKER_POOL_NAME") {
      report([name], `${name} is not allowed: ${NO_POOL}`, "key");
    }
  }
}

function buildCursor(
  written: NonNullable<WrittenWorker["cursor"]>,
  origin: Origin,
  report: Report,
): CursorWorker {
  const labels = written.labels ?? {};
  const extraArgs = written.extraArgs ?? [];
  checkCursorArgs(extraArgs, within(report, "extraArgs"));
  for (const key of Object.keys(labels)) {
    if (!/^[^\s=-][^=]*$/.test(key))
      report(["labels", key], 'This cannot name a label. Write "key: value".', "key");
  }
  const authTokenFile = writtenPath(written.authTokenFile, origin, report, ["authTokenFile"]);
  return defined({ name: written.name, labels, authTokenFile, extraArgs });
}

function buildRepo({ url, branch, postClone }: Repo, origin: Origin, report: Report): Repo {
  const local = isRemote(url) ? undefined : writtenPath(url, origin, report, ["url"]);
  return defined({ url: local ?? url, branch, postClone: postClone && expandProgram(postClone, origin) });
}

function buildHealth(
  { health, cursor }: WrittenWorker,
  origin: Origin,
  report: Report,
): HealthSpec | undefined {
  const { command, http, every = DEFAULT_PROBE_INTERVAL, failures } = health ?? {};
  if (command && http) report(["http"], "A probe is a command or http, not both. Remove one.", "key");
  let probe: HealthSpec["probe"] | undefined;
  if (command) probe = { kind: "command", command: expandProgram(command, origin) };
  else if (http) probe = { kind: "http", url: http };
  else if (cursor) probe = { kind: "cursor" };
  else if (Object.keys(health ?? {}).length > 0)
    report([], "There is nothing to probe. Add command or http.", "key");
  return (
    probe && {
      probe,
      everyMs: every,
      failures: failures ?? (cursor ? DEFAULT_CURSOR_FAILURES : DEFAULT_FAILURES),
    }
  );
}
