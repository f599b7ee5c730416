import { allocationOf, type SafetyRule, wasNamed } from "./rule.ts";

export const onlyOurOwn: SafetyRule = (simulation, violated) => ({
  before(call, { watcher }) {
    const { cluster, hosts, spec } = simulation;
    if (call.type === "cancel" || call.type === "rename") {
      const job = cluster.job(call.jobId);
      const permitted =
        job.fleet === undefined ? wasNamed(simulation, allocationOf(job)) : job.fleet === spec.fleet.name;
      if (!permitted) violated(`a ${call.type} reached job ${job.id}, which something else made`);
    }
    if (call.type === "stop" && call.only === "external" && !wasNamed(simulation, call.replica)) {
      const copies = hosts.processes(call.replica).filter(({ host }) => host === watcher.host);
      if (copies.some(({ mark }) => !mark))
        violated(`the session ${call.replica}, which something else made, was stopped`);
    }
  },
});
