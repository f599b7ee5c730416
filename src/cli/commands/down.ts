import { join } from "node:path";
import { locate, specOf } from "../../session/locate.ts";
import { downMark } from "../../state/source.ts";
import type { FleetStatus } from "../../status/types.ts";
import { isDown, isGone, rowsOf } from "../../status/verdicts.ts";
import type { Run } from "../define.ts";
import { follow, isBlocked } from "../follow.ts";
import { warn } from "../say.ts";

export const run: Run<{ force?: boolean; timeout?: string }> = async (
  context,
  { force = false, timeout },
) => {
  const target = await locate(context);
  const lagging = (status: FleetStatus) => rowsOf(status).filter((row) => !isGone(row));
  const { allocations, workers } = await follow(target, {
    request: { type: "down", force },
    timeout,
    lagging,
    isUndone: (status) => !isDown(status) && downMark(target.folder) === undefined,
    // A watcher ends once the fleet is down. This process then takes the lease, which proves that it has.
    isOver: (status, local) =>
      isDown(status) ? local : status.settled && lagging(status).every((row) => isBlocked(row, status)),
  });

  const { fleet } = await specOf(target);
  const checkouts = fleet.workers
    .filter((one) => one.repo)
    .map((one) => one.dir ?? fleet.cursor.workerDirRoot);
  const left = [
    ...allocations
      .filter((one) => one.adopted)
      .map((one) => `job ${one.jobId} (${one.name}), which something else made`),
    ...workers
      .filter((one) => one.state === "external")
      .map((one) => `${one.name}, on your default tmux server`),
    ...[...new Set(checkouts)].map((folder) => `checkouts in ${folder}`),
    ...(fleet.workers.length > 0 ? [`logs in ${join(target.folder, "logs")}`] : []),
  ];
  warn([`The fleet "${target.fleet}" is down.`, ...left.map((line) => `Left: ${line}`)].join("\n"));
};
