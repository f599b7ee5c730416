import { currentStatus } from "../../session/current-status.ts";
import { locate } from "../../session/locate.ts";
import type { Run } from "../define.ts";
import { print } from "../say.ts";

export const run: Run<{ refresh?: boolean }> = async (context, options) => {
  print(JSON.stringify(await currentStatus(await locate(context), options), null, 2));
};
