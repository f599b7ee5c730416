import { converse } from "../../session/converse.ts";
import { locate } from "../../session/locate.ts";
import type { Run } from "../define.ts";
import { warn } from "../say.ts";
import { summarize } from "../summary.ts";

export const run: Run = async (context) => {
  const talk = {
    request: { type: "resume" },
    isOver: ({ settled }: { settled: boolean }) => settled,
  } as const;
  warn(summarize((await converse(await locate(context), talk)).status));
};
