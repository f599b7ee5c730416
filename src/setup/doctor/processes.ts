import { dirname } from "node:path";
import type { Fleet } from "../../spec/types.ts";
import { readIfPresent } from "../../system/files.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

/** In tasks, which is what Linux limits: a thread counts like a process. */
const COST = {
  /** Node's threads, and the shell that restarts it. */
  watcher: 12,
  /** tmux, and the pulse with its sleep. */
  host: 3,
  /** The program, its pane's shell, and two that write its log. */
  worker: 4,
  /** The filter that keeps a key out of the log. */
  secrets: 3,
  /** One srun: four threads and a helper process. */
  step: 5,
  /** The Cursor CLI is a Node program too. */
  cursorThreads: 10,
};

/** Past this share of the limit, little is left for the workers' children and the user's own shells. */
const CROWDED = 0.7;

export function checkProcesses(fleet: Fleet, withSecrets: Set<string>): Finding[] {
  const need = tasksNeeded(fleet, withSecrets);
  const limits = readIfPresent("/proc/self/limits") ?? "";
  const soft = (name: string) =>
    Number(new RegExp(`^Max ${name} +(\\d+)`, "m").exec(limits)?.[1] ?? Infinity);
  const most = Math.min(soft("processes"), cgroupLimit());
  const isUlimit = most === soft("processes");
  const allowed =
    most === Infinity
      ? "there is no limit"
      : `${isUlimit ? "`ulimit -u`" : "your cgroup's pids.max"} allows ${most}`;
  const facts = `the fleet needs about ${need} processes and threads, and ${allowed}`;
  const remedy = `Run fewer replicas, ${isUlimit ? "raise `ulimit -u`, " : ""}or move the fleet off this host with \`reconcile service install --via job\`.`;

  const findings = [
    need > most * CROWDED
      ? (need > most ? problem : warning)("processes", `${facts}.`, remedy)
      : ok("processes", facts),
  ];
  if (soft("cpu time") !== Infinity) {
    const message = `A process here is killed after ${soft("cpu time")} s of CPU time, and a worker is then restarted.`;
    findings.push(
      warning("processes", message, "Give busy workers an `allocation`, so that they run on a compute node."),
    );
  }
  return findings;
}

function tasksNeeded({ allocations, workers }: Fleet, withSecrets: Set<string>): number {
  const probed = new Set(
    workers.flatMap((one) => (one.health && one.replicas > 0 ? (one.allocation ?? []) : [])),
  );
  const steps = allocations.reduce((sum, { name, nodes }) => sum + 1 + (probed.has(name) ? nodes : 0), 0);
  return workers.reduce(
    (sum, { name, replicas, allocation, cursor }) => {
      const program = allocation ? COST.step : cursor ? COST.cursorThreads : 0;
      return sum + replicas * (COST.worker + program + (withSecrets.has(name) ? COST.secrets : 0));
    },
    COST.watcher + COST.host + steps * COST.step,
  );
}

/** The tightest pids.max of this process's cgroup and those above it, in either version of cgroups. */
function cgroupLimit(): number {
  const groups = readIfPresent("/proc/self/cgroup") ?? "";
  let most = Infinity;
  for (const [, controller, own = "/"] of groups.matchAll(/^\d+:(pids|):(\/.*)$/gm)) {
    for (let path = own, last = ""; path !== last; last = path, path = dirname(path)) {
      most = Math.min(
        most,
        Number(readIfPresent(`/sys/fs/cgroup/${controller}${path}/pids.max`)) || Infinity,
      );
    }
  }
  return most;
}
