import { requireSpecFile } from "../../session/locate.ts";
import { readSpec } from "../../session/spec-file.ts";
import { loadSpec } from "../../spec/load.ts";
import type { Fleet } from "../../spec/types.ts";
import { isUserError } from "../../system/errors.ts";
import { plural } from "../../system/plural.ts";
import { screenOf } from "../../view/screen.ts";
import { describeGpuHours } from "../../view/size.ts";
import { paragraph } from "../../view/text.ts";
import type { Run } from "../define.ts";
import { print, warn } from "../say.ts";

export const run: Run = async (context) => {
  const { env } = context;
  const file = requireSpecFile(context, "apply");
  let fleet: Fleet;
  try {
    ({ fleet } = readSpec(file, env));
  } catch (error) {
    if (!isUserError(error)) throw error;
    // A draft of a fleet that is up is still a valid spec. One that is not valid throws again here.
    fleet = loadSpec(file, env);
    warn(`It cannot be applied as things stand. ${error.message}`);
  }
  const { name, allocations, workers } = fleet;
  const replicas = workers.reduce((sum, worker) => sum + worker.replicas, 0);
  const copies = replicas === workers.length ? "" : ` in ${plural(replicas, "replica")}`;
  const parts = [
    plural(allocations.length, "allocation"),
    plural(workers.length, "worker") + copies,
    describeGpuHours(allocations),
  ];
  const text = `${fleet.file} is valid.\nFleet ${name}: ${parts.filter(Boolean).join(", ")}.`;
  print(paragraph("", text, screenOf(env).width).join("\n"));
};
