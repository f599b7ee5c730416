import { type BringUpOptions, bringUp } from "../bring-up.ts";
import type { Run } from "../define.ts";

export const run: Run<BringUpOptions> = (context, options, [name]) =>
  bringUp("start", context, options, name);
