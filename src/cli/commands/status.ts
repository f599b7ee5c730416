import { lastWordsIn } from "../../host/last-words.ts";
import { logFiles } from "../../host/log-files.ts";
import { currentStatus, publishedStatus } from "../../session/current-status.ts";
import { locate, type Target } from "../../session/locate.ts";
import { suggest } from "../../spec/suggest.ts";
import { downMark } from "../../state/source.ts";
import { withGpuHours } from "../../status/gpu-hours.ts";
import type { FleetStatus } from "../../status/types.ts";
import { type Row, rowsNamed, rowsOf } from "../../status/verdicts.ts";
import { MINUTE } from "../../system/clock.ts";
import { EXIT, UserError } from "../../system/errors.ts";
import { screenOf } from "../../view/screen.ts";
import { drawStatus } from "../../view/status.ts";
import type { Run } from "../define.ts";
import { print } from "../say.ts";

interface Options {
  json?: boolean;
  watch?: boolean;
  refresh?: boolean;
  all?: boolean;
}

/** With no watcher, each look of `--watch` is a call to Slurm, and sites forbid frequent ones. */
const OWN_LOOK_MS = MINUTE;

export const run: Run<Options> = async (context, options, [name]) => {
  const target = await locate(context);
  let status = await currentStatus(target, options);
  if (name !== undefined && rowsNamed(status, name).length === 0) {
    const names = rowsOf(status).map((row) => row.name);
    const remedy = names.length > 0 ? suggest(name, names) : "The fleet is empty.";
    throw new UserError(`There is no allocation or worker "${name}". ${remedy}`, EXIT.usage);
  }
  if (!options.watch) return print(present(target, status, options, name));

  const inPlace = process.stdout.isTTY && !options.json && target.env.TERM !== "dumb";
  let lookAt = status.watcher ? 0 : Date.now() + OWN_LOOK_MS;
  const { showLive } = await import("../live.ts");
  await showLive(async () => {
    const published = publishedStatus(target);
    if (published) [status, lookAt] = [published, 0];
    else if (Date.now() >= lookAt) [status, lookAt] = [await currentStatus(target), Date.now() + OWN_LOOK_MS];
    const text = present(target, status, options, name) + (inPlace || options.json ? "" : "\n");
    return { text, gist: JSON.stringify({ ...only(status, name), observedAt: null, settled: null }) };
  }, inPlace);
};

function present(
  { fleet, folder, env }: Target,
  whole: FleetStatus,
  options: Options,
  name?: string,
): string {
  const now = Date.now();
  const status = only(withGpuHours(whole, folder, now), name);
  if (downMark(folder) !== undefined) status.down = true;
  if (options.json) return JSON.stringify(status, null, options.watch ? 0 : 2);
  const lastWords = (replica: string) => lastWordsIn(logFiles(fleet, replica, env));
  return drawStatus({
    status,
    now,
    lastWords,
    screen: screenOf(env),
    all: options.all ?? name !== undefined,
  });
}

function only(status: FleetStatus, name: string | undefined): FleetStatus {
  if (name === undefined) return status;
  const named = new Set(rowsNamed(status, name));
  const isNamed = (row: Row) => named.has(row);
  return {
    ...status,
    allocations: status.allocations.filter(isNamed),
    workers: status.workers.filter(isNamed),
  };
}
