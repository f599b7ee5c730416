import { SECOND } from "../../../src/system/clock.ts";
import { allocationOf, isAccountedFor, ordersToEnd, replicaEndedBy, type SafetyRule } from "./rule.ts";

/** Bound: work is not seen if it begins after the last look was sent. That look's reply is at most this old. */
const LAST_LOOK_MS = 2 * SECOND;

export const neverKillWorkUnasked: SafetyRule = (simulation, violated) => {
  const { cluster, hosts, launcher, clock } = simulation;
  let looks: { at: string; askedAt: number; answeredAt: number }[] = [];
  const fresh = () => looks.filter(({ answeredAt }) => clock.now() - answeredAt <= LAST_LOOK_MS);
  const unseenFrom = (subject: string) =>
    Math.min(clock.now(), ...fresh().flatMap(({ at, askedAt }) => (at === subject ? askedAt : [])));
  const isForced = (name: string) => ordersToEnd(simulation, name).some(({ force }) => force);

  return {
    answered(call, askedAt) {
      const at =
        call.type === "usage"
          ? call.jobId
          : call.type === "probe"
            ? call.replica
            : call.type === "jobs" && "queue";
      if (at) looks = [...fresh(), { at, askedAt, answeredAt: clock.now() }];
    },

    before(call) {
      if (call.type === "cancel") {
        const job = cluster.job(call.jobId);
        const justGranted = (job.startedAt ?? 0) >= unseenFrom("queue");
        const step = job.steps.find(({ startedAt }) => startedAt < unseenFrom(job.id));
        if (step && !justGranted && !isForced(allocationOf(job)))
          violated(`job ${job.id} was cancelled under its step ${step.name}`);
      }
      const replica = replicaEndedBy(call, simulation);
      if (replica === undefined || (launcher.busySince(replica) ?? Infinity) >= unseenFrom(replica)) return;
      const works = hosts.processes(replica).some((copy) => copy.mark?.port && isAccountedFor(copy));
      const takenOver = simulation.requests.some((request) => request.type === "pass" && request.takeover);
      if (works && !takenOver && !isForced(replica)) violated(`the busy agent ${replica} was stopped`);
    },
  };
};
