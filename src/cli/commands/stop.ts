import { locate } from "../../session/locate.ts";
import { isGone, rowsNamed } from "../../status/verdicts.ts";
import type { Run } from "../define.ts";
import { follow } from "../follow.ts";
import { nameOrOnly } from "../named.ts";
import { warn } from "../say.ts";

export const run: Run<{ force?: boolean; timeout?: string }> = async (
  context,
  { force = false, timeout },
  [typed],
) => {
  const target = await locate(context);
  const name = await nameOrOnly(target, typed);
  await follow(target, {
    request: { type: "stop", name, force },
    timeout,
    // An external session that is named is stopped too.
    lagging: (status) => rowsNamed(status, name).filter((row) => !isGone(row) || row.state === "external"),
    isUndone: (status) => status.settled && rowsNamed(status, name).some((row) => row.ready && !row.waiting),
  });
  warn(`${name} is stopped until \`reconcile start ${name}\`.`);
};
