import type { ClusterAct, SimulatedJob } from "../../../src/simulator/job.ts";
import { SECOND } from "../../../src/system/clock.ts";
import { jobsOf, type SafetyRule } from "./rule.ts";

/** Bound: a request that reaches the queue later than this may meet its replacement there. */
export const PATIENCE_MS = 30 * SECOND;

/**
 * Further bounds: a request that is on its way when the state folder is lost is forgotten, and so is a copy whose
 * host cannot speak then. A copy that was given up on lives until its host answers again and has stopped it.
 * `It settles` sees that all are cleared up.
 */
export const noDuplicates: SafetyRule = (simulation, violated) => {
  const { cluster, hosts, clock, stateLosses } = simulation;
  const arrivalOf = ({ jobId }: ClusterAct) =>
    jobId === undefined ? Infinity : cluster.job(jobId).submittedAt;
  const isForgotten = (act: ClusterAct) => stateLosses.some((at) => at >= act.at && at <= arrivalOf(act));
  const submitOf = (job: SimulatedJob) =>
    cluster.acts.find((act) => act.kind === "submit" && act.jobId === job.id);
  const counts = (job: SimulatedJob) => {
    const act = submitOf(job);
    return act !== undefined && arrivalOf(act) < act.at + PATIENCE_MS && !isForgotten(act);
  };

  return {
    before(call) {
      if (call.type !== "submit") return;
      const { jobName, mark } = call.request;
      const jobs = jobsOf(simulation, mark.allocation).filter(counts);
      if (jobs.length >= 2)
        violated(`a third job was requested beside ${jobs.map(({ id }) => id).join(" and ")}`);
      const same = jobs.find((job) => job.name === jobName && job.startedAt === undefined);
      if (same && jobName === mark.allocation)
        violated(`${jobName} was requested again while job ${same.id} waits`);
      const held = jobs.find((job) => job.phase === "running" && job.request.mark.revision === mark.revision);
      if (held?.name === jobName && jobName === mark.allocation && held.holder === "granted")
        violated(`${jobName} was requested again while job ${held.id} runs`);

      const last = cluster.acts.findLast((act) => act.request?.mark.allocation === mark.allocation);
      const mayArrive = last?.outcome === "unclear" && last.jobId === undefined && !isForgotten(last);
      if (mayArrive && clock.now() < last.at + PATIENCE_MS)
        violated(`${jobName} was requested while an earlier request may still arrive`);
    },

    after(call) {
      if (call.type !== "start" && call.type !== "rerun") return;
      const copies = hosts
        .processes(call.replica)
        .filter(({ disowned, forgotten, mark }) => mark && !disowned && !forgotten);
      if (copies.length > 1)
        violated(
          `${call.replica} runs as ${copies.map(({ pid, host }) => `${pid} on ${host}`).join(" and ")}`,
        );
    },
  };
};
