import type { Estimate, Slurm } from "../slurm/types.ts";
import type { AllocationSpec } from "../spec/types.ts";
import { messageOf } from "../system/errors.ts";
import { type Survey, surveyLane } from "./survey.ts";
import type { RankedLane } from "./types.ts";
import { type Evidence, judgeLane, WAIT_GRAIN_SECONDS } from "./verdict.ts";

/** Each estimate makes the controller run its scheduler and use up a job id. */
export const MOST_ESTIMATES = 12;

export interface RankOptions {
  /** Asks for estimates even where a free lane fits now, and so they could not change the winner. */
  thorough?: boolean;
}

/**
 * Every lane, best first: free before paid; then those that fit now, in the declared order; then by expected
 * wait. The ineligible come last. Never throws.
 */
export async function rankLanes(
  slurm: Pick<Slurm, "nodes" | "estimate">,
  allocation: AllocationSpec,
  now: number,
  { thorough = false }: RankOptions = {},
): Promise<RankedLane[]> {
  const nodes = await slurm.nodes().catch(() => []);
  const lanes: Evidence[] = allocation.lanes.map((lane) => ({
    lane,
    survey: surveyLane(nodes, allocation, lane),
  }));
  await Promise.all(
    worthAsking(lanes, thorough).map(async (evidence) => {
      evidence.estimate = await slurm.estimate(allocation, evidence.lane).catch(noEstimate);
    }),
  );
  return lanes
    .map((evidence) => {
      const ranked = judgeLane(evidence, now, nodes.length === 0);
      return { ranked, key: sortKey(ranked, evidence.survey) };
    })
    .sort((a, b) => compare(a.key, b.key))
    .map(({ ranked }) => ranked);
}

function worthAsking(lanes: Evidence[], thorough: boolean): Evidence[] {
  const winner = thorough
    ? -1
    : lanes.findIndex(({ lane, survey }) => !lane.paid && survey.finding === "fits");
  // A free lane that fits can lose only to an earlier one of which the snapshot cannot tell.
  const open =
    winner < 0
      ? lanes.filter(({ survey }) => survey.finding !== "never")
      : lanes.slice(0, winner).filter(({ lane, survey }) => !lane.paid && survey.finding === "unsure");
  const keyOf = ({ lane, survey }: Evidence) => [Number(lane.paid), Number(survey.finding === "closed")];
  return open.sort((a, b) => compare(keyOf(a), keyOf(b))).slice(0, MOST_ESTIMATES);
}

/** The sort is stable, so that ties keep the declared order. */
function sortKey(
  { eligible, paid, fitsNow, waitSeconds }: RankedLane,
  { finding, wastesGpus }: Survey,
): number[] {
  if (!eligible) return [1];
  if (fitsNow) return [0, Number(paid), 0, Number(wastesGpus ?? false)];
  // Slurm's forecast overlooks a partition's time limit, and assumes that closed nodes will come back.
  const outlook = finding === "doubtful" ? 3 : finding === "closed" ? 2 : 1;
  return [0, Number(paid), outlook, Math.floor((waitSeconds ?? Infinity) / WAIT_GRAIN_SECONDS)];
}

function compare(a: number[], b: number[]): number {
  const index = a.findIndex((value, position) => value !== b[position]);
  return index < 0 ? 0 : Math.sign((a[index] ?? 0) - (b[index] ?? 0));
}

function noEstimate(error: unknown): Estimate {
  return { outcome: "none", message: messageOf(error) };
}
