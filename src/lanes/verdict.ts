import prettyMs from "pretty-ms";
import type { Estimate } from "../slurm/types.ts";
import type { Lane } from "../spec/types.ts";
import { SECOND } from "../system/clock.ts";
import type { Survey } from "./survey.ts";
import type { RankedLane } from "./types.ts";

/** Estimates made at the same moment differ by seconds. Waits within the same minute count as equal. */
export const WAIT_GRAIN_SECONDS = 60;

/** `sbatch --test-only` also says this of nodes that are merely down, where a real request would wait. */
const NO_SUCH_NODES = /node configuration is not available/i;

export interface Evidence {
  lane: Lane;
  survey: Survey;
  /** Missing where Slurm was not asked. */
  estimate?: Estimate;
}

/** `blind`: there was no snapshot of the nodes. */
export function judgeLane({ lane, survey, estimate }: Evidence, now: number, blind: boolean): RankedLane {
  const { finding, words } = survey;
  const { name, paid, partition = null, gpuType = null } = lane;
  const ineligible = { name, partition, gpuType, paid, eligible: false, fitsNow: false, waitSeconds: null };
  if (finding === "never") return { ...ineligible, reason: `cannot run it: ${words}` };
  if (estimate?.outcome === "refused") {
    const mayOnlyBeDown = (finding === "closed" || blind) && NO_SUCH_NODES.test(estimate.message);
    const context = finding === "unsure" && !blind ? ` (${words})` : "";
    if (!mayOnlyBeDown)
      return { ...ineligible, reason: `Slurm would refuse it: ${estimate.message}${context}` };
  }

  const wait = estimate?.outcome === "starts" ? Math.max(0, Math.round((estimate.at - now) / SECOND)) : null;
  const startsAtOnce = wait !== null && wait < WAIT_GRAIN_SECONDS;
  // Slurm promises a start at once even in a partition that is down, or whose time limit is too short.
  const misleads = (finding === "closed" || finding === "doubtful") && (startsAtOnce || wait === null);
  const reason = [
    words,
    !misleads && forecastOf(estimate, wait),
    paid && "paid, so it comes after the free lanes",
  ];
  return {
    ...ineligible,
    eligible: true,
    fitsNow: finding === "fits" || (finding === "unsure" && startsAtOnce),
    waitSeconds: finding === "fits" && !estimate ? 0 : wait,
    reason: reason.filter(Boolean).join("; "),
  };
}

function forecastOf(estimate: Estimate | undefined, wait: number | null): string | undefined {
  if (estimate && estimate.outcome !== "starts") return `Slurm gave no estimate (${estimate.message})`;
  if (wait === null) return undefined;
  if (wait < WAIT_GRAIN_SECONDS) return "Slurm expects a start at once";
  return `Slurm expects a start in ${prettyMs(wait * SECOND, { unitCount: 2 })}`;
}
