import { requireSpecFile, targetOf } from "../../session/locate.ts";
import { makePlan } from "../../session/plan.ts";
import { readSpec } from "../../session/spec-file.ts";
import { drawPlan } from "../../view/plan.ts";
import { screenOf } from "../../view/screen.ts";
import type { Run } from "../define.ts";
import { print, warn } from "../say.ts";

export const run: Run = async (context) => {
  const { env } = context;
  const spec = readSpec(requireSpecFile(context, "apply"), env);
  warn(`Using ${spec.fleet.file}`);
  print(drawPlan(await makePlan(targetOf(spec, env), spec), screenOf(env)));
};
