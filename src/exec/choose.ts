import { type Context, findSpecFile, locate, specOf, type Target } from "../session/locate.ts";
import { type StandaloneOptions, standaloneAllocation } from "../spec/standalone.ts";
import type { AllocationSpec } from "../spec/types.ts";
import { allocationNamed } from "./pick.ts";

/** With no spec and no `-a`, this is the name that an inherited job must have. */
const USUAL_NAME = "cursor-agent";

/** The name of the allocation that is meant. */
export async function nameIn(target: Target, typed: string | undefined): Promise<string> {
  return allocationNamed((await specOf(target)).fleet.allocations, typed).name;
}

/** What `--standalone` asks for: what the flags say, or with none but `--time`, the size and lanes of the spec. */
export async function standaloneSpec(
  context: Context,
  typed: string | undefined,
  { time, ...size }: StandaloneOptions,
): Promise<AllocationSpec> {
  const flagged = standaloneAllocation(typed ?? USUAL_NAME, { time, ...size });
  const sized = Object.values(size).some((value) => value !== undefined);
  const needsSpec = !sized || (context.env.SLURM_JOB_ID && typed === undefined);
  if (!needsSpec || findSpecFile(context, "use") === undefined) return flagged;
  const { allocations } = (await specOf(await locate(context))).fleet;
  if (allocations.length === 0) return flagged;
  const declared = allocationNamed(allocations, typed);
  if (sized) return { ...flagged, name: declared.name };
  return time === undefined ? declared : { ...declared, timeMs: flagged.timeMs, minTimeMs: undefined };
}
