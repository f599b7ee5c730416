import { SECOND } from "../../../src/system/clock.ts";
import { allocationOf, namesIn, ordersToEnd, type SafetyRule } from "./rule.ts";

/** How long a valid file must stand before what it dropped is removed. */
const STANDING_MS = 10 * SECOND;

/** Bound: a removal that had begun under a valid file, which had stood long enough, is finished. */
export const badSpecChangesNothing: SafetyRule = (simulation, violated) => {
  const { specs, clock, cluster } = simulation;

  function mayRemove(name: string): boolean {
    const declaredIn = specs.findLastIndex(({ fleet }) => namesIn(fleet).includes(name));
    const stood = ({ changedAt, rejection }: (typeof specs)[number], index: number) =>
      index > declaredIn &&
      rejection === undefined &&
      (specs[index + 1]?.changedAt ?? clock.now()) >= changedAt + STANDING_MS;
    return declaredIn === specs.length - 1 || specs.some(stood) || ordersToEnd(simulation, name).length > 0;
  }

  return {
    before(call) {
      const name =
        call.type === "cancel" ? allocationOf(cluster.job(call.jobId)) : call.type === "stop" && call.replica;
      const ends =
        name && (call.type === "cancel" || simulation.hosts.processes(name).some(({ stray }) => !stray));
      if (ends && !mayRemove(name)) violated(`${name} was ended on the word of a file that had not stood`);
    },

    journalled({ name, reason }) {
      if (reason === "Removed" && simulation.leader && namesIn(simulation.spec.fleet).includes(name))
        violated(`${name} was removed, though the last good spec has it`);
    },

    advanced() {
      const { leader, spec } = simulation;
      if (spec.rejection === undefined || !leader?.loop) return;
      const { allocations, workers, rejectedEdit } = leader.loop.status();
      const shown = [...allocations, ...workers].map(({ name }) => name);
      if (rejectedEdit === undefined || namesIn(spec.fleet).some((name) => !shown.includes(name)))
        violated("the status does not show the rejected edit beside the last good spec");
    },
  };
};
