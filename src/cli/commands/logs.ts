import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { logFiles } from "../../host/log-files.ts";
import { type Context, locate, specOf, type Target } from "../../session/locate.ts";
import { replicasOf } from "../../spec/replicas.ts";
import { watcherLogFiles } from "../../state/history.ts";
import { liveHolder } from "../../state/lease.ts";
import { readStatus } from "../../state/published.ts";
import { isReplicaNamed } from "../../status/verdicts.ts";
import { EXIT, UserError } from "../../system/errors.ts";
import { unlessAbsent } from "../../system/files.ts";
import { watcherLine, workerLine } from "../../view/log-lines.ts";
import { paint, screenOf } from "../../view/screen.ts";
import { Tail } from "../../view/tail.ts";
import type { Run } from "../define.ts";
import { followTails, lineCount, printTails, type Source } from "../print-tails.ts";
import { type Names, replicasNamed } from "../replicas-named.ts";
import { warn } from "../say.ts";

interface Options {
  follow?: boolean;
  tail?: string;
  prefix: boolean;
}

/** Lines shown without `-n`: of one log, and of each of several. */
const LINES = { one: 100, several: 10 };

const PREFIX_COLOURS = ["cyan", "yellow", "green", "magenta", "blue"] as const;

export const run: Run<Options> = async (context, options, typed) => {
  refuseFollowAsFile(context);
  const lines = options.tail === undefined ? undefined : lineCount(options.tail);
  const target = await locate(context);
  const names = published(target) ?? (await declared(target));
  const isWatcher = typed.join() === "watcher" && !names.workers.some(({ name }) => name === "watcher");
  if (typed.length === 0 || isWatcher) return showWatcher(target, lines ?? LINES.one, options);

  const screen = screenOf(target.env);
  const replicas = [...new Set(typed.flatMap((name) => logsNamed(target, names, name)))];
  const sources = new Map<string, Source>();
  let width = 0;
  const add = (name: string, count: number) => {
    const colour = PREFIX_COLOURS[sources.size % PREFIX_COLOURS.length];
    const prefix = () =>
      options.prefix && sources.size > 1 ? `${paint(screen, colour, `${name.padEnd(width)} |`)} ` : "";
    const tail = new Tail(logFiles(target.fleet, name, target.env), count);
    sources.set(name, { tail, format: (line) => prefix() + workerLine(line, screen) });
    width = Math.max(width, name.length);
  };
  for (const name of replicas) add(name, lines ?? (replicas.length > 1 ? LINES.several : LINES.one));

  const any = await printTails([...sources.values()], { whole: !options.follow });
  if (!any && lines !== 0) warn(`No output from ${typed.join(", ")} yet.`);
  if (!options.follow) return;
  await followTails(() => {
    for (const replica of published(target)?.workers ?? [])
      if (!sources.has(replica.name) && typed.some((name) => isReplicaNamed(replica, name)))
        add(replica.name, LINES.several);
    return [...sources.values()];
  });
};

async function showWatcher(target: Target, lines: number, { follow }: Options): Promise<void> {
  const screen = screenOf(target.env);
  const tail = new Tail(watcherLogFiles(target.folder), lines);
  const sources = [{ tail, format: (line: string) => watcherLine(line, screen) }];
  if (!(await printTails(sources, { whole: !follow })) && lines !== 0) {
    warn("No detached watcher has logged anything. `reconcile logs NAME` shows a worker's output.");
  }
  if (follow) await followTails(() => sources);
}

/** A log outlives its worker's place in the spec. */
function logsNamed({ fleet, env }: Target, names: Names<{ name: string; worker: string }>, name: string) {
  const known = names.workers.some((replica) => isReplicaNamed(replica, name));
  if (!known && !name.includes("/") && logFiles(fleet, name, env).some(existsSync)) return [name];
  return replicasNamed(names, name).map((replica) => replica.name);
}

function published({ folder }: Target) {
  const holder = liveHolder(folder);
  return holder && readStatus(folder, holder);
}

async function declared(target: Target) {
  const { allocations, workers } = (await specOf(target)).fleet;
  const replicas = workers.flatMap(replicasOf).map(({ name, worker }) => ({ name, worker: worker.name }));
  return { allocations, workers: replicas };
}

/** kubectl and compose have taught many fingers `logs -f NAME`. */
function refuseFollowAsFile({ file, cwd }: Context): void {
  if (file === undefined || /[./]/.test(file)) return;
  if (unlessAbsent(() => statSync(resolve(cwd, file)))?.isFile()) return;
  throw new UserError(`-f names the spec file. To follow a log: \`reconcile logs -F ${file}\`.`, EXIT.usage);
}
