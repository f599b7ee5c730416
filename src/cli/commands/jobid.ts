import { acquire } from "../../exec/acquire.ts";
import { hasSlurm } from "../../exec/surroundings.ts";
import { locate } from "../../session/locate.ts";
import { UserError } from "../../system/errors.ts";
import type { Run } from "../define.ts";
import { patienceOf, type WaitOptions } from "../patience.ts";
import { print } from "../say.ts";

export const run: Run<WaitOptions> = async (context, options, [typed]) => {
  const { env } = context;
  const patience = await patienceOf(options);
  const target = await locate(context);
  if (!hasSlurm(env)) throw new UserError("Slurm is not on PATH. Load its module, or use a login node.");
  if (env.SLURM_JOB_ID) {
    const name = await (await import("../../exec/choose.ts")).nameIn(target, typed);
    const venue = await (await import("../../exec/inherited.ts")).inheritedVenue(env, name, patience.needsMs);
    if (venue) return print(venue.jobId);
  }
  // Unlike `exec`, its caller cannot try again, so the job is confirmed, and its idle time starts anew.
  print((await acquire(target, typed, patience)).jobId);
};
