import { locate } from "../../session/locate.ts";
import { isGone, rowsOf } from "../../status/verdicts.ts";
import { ensureWatcher } from "../bring-up.ts";
import type { Run } from "../define.ts";
import { follow } from "../follow.ts";
import { parseMoment } from "../moment.ts";
import { warn } from "../say.ts";

export const run: Run<{ until?: string; force?: boolean; timeout?: string }> = async (context, options) => {
  const until = options.until === undefined ? undefined : parseMoment(options.until, new Date());
  const target = await locate(context);
  await follow(target, {
    request: { type: "pause", until, force: options.force ?? false },
    timeout: options.timeout,
    lagging: (status) => rowsOf(status).filter((row) => !isGone(row)),
    isUndone: (status) => status.paused === undefined,
  });
  // Only a watcher can end the pause on time.
  if (until !== undefined) await ensureWatcher(target);
  warn(
    `The fleet is paused until ${until === undefined ? "`reconcile resume`" : new Date(until).toString().slice(0, 24)}.`,
  );
};
