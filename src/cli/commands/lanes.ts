import { allocationNamed } from "../../exec/pick.ts";
import { rankLanes } from "../../lanes/rank.ts";
import type { RankedLane } from "../../lanes/types.ts";
import { locate, specOf } from "../../session/locate.ts";
import { createSlurm } from "../../slurm/adapter.ts";
import type { AllocationSpec } from "../../spec/types.ts";
import { SECOND } from "../../system/clock.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { span } from "../../view/time.ts";
import type { Run } from "../define.ts";
import { print, warn } from "../say.ts";
import { table } from "../table.ts";

export const run: Run<{ json?: boolean }> = async (context, { json }, [typed]) => {
  const target = await locate(context);
  const { fleet, rejected } = await specOf(target);
  if (rejected !== undefined) warn(`Going by the last good spec. ${rejected}`);
  const spec = allocationNamed(fleet.allocations, typed);

  const slurm = createSlurm(target);
  const nodes = slurm.nodes();
  const lanes = await rankLanes({ ...slurm, nodes: () => nodes }, spec, Date.now(), { thorough: true });
  // Some sites hide their nodes, and the estimates still rank. With neither, there is no ranking to show.
  if (lanes.every(({ eligible, waitSeconds }) => eligible && waitSeconds === null)) {
    await nodes.catch((error: unknown) => {
      throw new UserError(`Slurm gives nothing to rank by. ${messageOf(error)}`);
    });
  }

  if (json) print(JSON.stringify(lanes, null, 2));
  else print(table([["RANK", "LANE", "PARTITION", "COST", "WAIT", "WHY"], ...lanes.map(rowOf)]));
  if (!json && lanes.some(({ paid }) => paid)) warn(describePaying(spec));
};

function rowOf({ name, partition, paid, eligible, fitsNow, waitSeconds, reason }: RankedLane, index: number) {
  const wait = fitsNow ? "now" : waitSeconds === null ? "unknown" : span(waitSeconds * SECOND);
  const rank = eligible ? `${index + 1}` : "-";
  return [rank, name, partition ?? "(default)", paid ? "paid" : "free", eligible ? wait : "never", reason];
}

function describePaying({ paidAfter }: AllocationSpec): string {
  return paidAfter === "never"
    ? "No paid lane is used until the allocation has `paidAfter`."
    : `A paid lane is used after a wait of ${span(paidAfter)} on the free ones.`;
}
