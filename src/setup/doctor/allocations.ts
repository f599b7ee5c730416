import { MOST_ESTIMATES } from "../../lanes/rank.ts";
import { type Survey, surveyLane } from "../../lanes/survey.ts";
import { judgeLane } from "../../lanes/verdict.ts";
import { estimateStart } from "../../slurm/estimate.ts";
import { requestArgs } from "../../slurm/request.ts";
import type { Estimate } from "../../slurm/types.ts";
import type { AllocationSpec, Lane } from "../../spec/types.ts";
import type { Cluster } from "../site/cluster.ts";
import { type Finding, folded, ok, problem, someOf, warning } from "./finding.ts";
import { breachOf, checkTotals } from "./quotas.ts";

/** One request to Slurm, however many allocations would make it. */
interface Trial {
  allocation: AllocationSpec;
  lane: Lane;
  survey: Survey;
  /** The limit of an account or QOS that it is over. */
  breach: Obstacle | undefined;
  estimate?: Estimate;
}

export interface Obstacle {
  cause: string;
  remedy: string;
}

export async function checkAllocations(
  cluster: Cluster,
  allocations: AllocationSpec[],
  env: NodeJS.ProcessEnv,
): Promise<Finding[]> {
  const trials = new Map<string, Trial>();
  const trialOf = (allocation: AllocationSpec, lane: Lane) => {
    const key = requestArgs(allocation, lane, env).join("\0");
    const trial = trials.get(key) ?? {
      allocation,
      lane,
      survey: surveyLane(cluster.nodes, allocation, lane),
      breach: breachOf(cluster, allocation, lane, env),
    };
    trials.set(key, trial);
    return trial;
  };
  const all = allocations.map((allocation) => ({
    allocation,
    lanes: allocation.lanes.map((lane) => ({ lane, trial: trialOf(allocation, lane) })),
  }));
  const open = [...trials.values()].filter((one) => !one.breach && one.survey.finding !== "never");
  for (const trial of mostTelling(open)) {
    trial.estimate = await estimateStart(cluster.call, trial.allocation, trial.lane, env);
    // The rest would only wait as long, or meet the same limit.
    if (trial.estimate.outcome === "none") break;
  }

  const found = all.flatMap(({ allocation, lanes }) =>
    judge(lanes).map((finding): [string, Finding] => [allocation.name, finding]),
  );
  const untried = open.filter((one) => one.estimate === undefined).length;
  const spared = `To spare the scheduler, ${untried} of ${open.length} kinds of request were only checked against nodes and limits.`;
  return [
    ...folded(found),
    ...(untried > 0 ? [ok("allocations", spared)] : []),
    ...checkTotals(cluster, allocations, env),
  ];
}

/** Slurm mostly refuses for the place and not the size, so each place is tried before any is tried twice. */
function mostTelling(trials: Trial[]): Trial[] {
  const seen = new Map<string, number>();
  const ranked = trials.map((trial) => {
    const place = JSON.stringify({ ...trial.lane, name: "", gpuType: "" });
    seen.set(place, (seen.get(place) ?? 0) + 1);
    return { trial, rank: seen.get(place) ?? 0 };
  });
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_ESTIMATES)
    .map(({ trial }) => trial);
}

function judge(lanes: { lane: Lane; trial: Trial }[]): Finding[] {
  const barred = lanes.flatMap(({ lane, trial }) => {
    const obstacle = obstacleOf(trial);
    return obstacle ? [{ ...obstacle, name: lane.name }] : [];
  });
  const usable = lanes.map(({ trial }) => trial).filter((trial) => !obstacleOf(trial));
  const [first] = barred;
  const best =
    usable.find((one) => one.survey.finding === "fits") ??
    usable.find((one) => one.survey.finding !== "closed") ??
    usable[0];
  if (first && !best) {
    const others = barred.some(({ cause }) => cause !== first.cause)
      ? " Its other lanes cannot run it either."
      : "";
    return [problem("allocations", `${first.cause}.${others}`, first.remedy)];
  }
  const unused = barred.map(({ name }) => name);
  return [
    ...(best ? [outlookOf(best)] : []),
    ...(first
      ? [
          warning(
            "allocations",
            `${unused.length > 1 ? "lanes" : "lane"} ${someOf(unused)} cannot be used: ${first.cause}.`,
            first.remedy,
          ),
        ]
      : []),
  ];
}

function obstacleOf(trial: Trial): Obstacle | undefined {
  const { survey, breach, estimate } = trial;
  if (survey.finding === "never") {
    const [cause = "", remedy] = survey.words.split("; lower ");
    return {
      cause,
      remedy: remedy
        ? `Lower ${remedy}.`
        : "Change that in the spec. `reconcile init --print` shows a request that fits.",
    };
  }
  if (breach || estimate?.outcome !== "refused" || judgeLane(trial, Date.now(), false).eligible)
    return breach;
  return {
    cause: `Slurm refuses it: ${estimate.message.replace(/\.$/, "")}`,
    remedy:
      "Correct its partition, account, qos or size. `reconcile init --print` shows ones that work for you.",
  };
}

function outlookOf({ survey, estimate }: Trial): Finding {
  if (survey.finding === "closed")
    return warning(
      "allocations",
      `${survey.words}.`,
      "It will wait for them. `sinfo -R` says why; another lane would avoid the wait.",
    );
  if (survey.finding === "doubtful")
    return warning(
      "allocations",
      `${survey.words.split(";")[0]}.`,
      "Lower time, unless your QOS lifts that limit.",
    );
  if (estimate?.outcome === "none")
    return warning(
      "allocations",
      `Slurm would not judge it: ${estimate.message}`,
      "Try again later. If it names a limit, end some of your other jobs.",
    );
  return ok(
    "allocations",
    survey.finding === "full" ? "within the limits, but would queue now" : "within the limits",
  );
}
