import { SlurmError } from "../../slurm/error.ts";
import { listJobs } from "../../slurm/jobs.ts";
import type { Job } from "../../slurm/types.ts";
import type { Fleet } from "../../spec/types.ts";
import { MINUTE } from "../../system/clock.ts";
import { messageOf } from "../../system/errors.ts";
import { plural } from "../../system/plural.ts";
import { lookAtCluster } from "../site/cluster.ts";
import { checkAllocations } from "./allocations.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

/** Many sites allow one look at the queue a minute. */
const POLITE_RESYNC_MS = MINUTE;

const TRY_PING =
  "Run `scontrol ping`. If it is down too, wait or tell the site; if not, check SLURM_CONF and Slurm's module.";

/** The controller and the allocations. `jobs` is undefined where the queue could not be seen. */
export async function checkSlurm(
  env: NodeJS.ProcessEnv,
  fleet: Fleet | undefined,
): Promise<{ findings: Finding[]; jobs?: Job[] }> {
  const cluster = await lookAtCluster(env);
  const isNeeded = fleet === undefined || fleet.allocations.length > 0;
  if (cluster instanceof SlurmError) {
    if (!isNeeded) return { findings: [ok("slurm", "not available, and this fleet has no allocations")] };
    if (cluster.kind !== "missing")
      return {
        findings: [problem("slurm", `The controller cannot be reached. ${cluster.message}`, TRY_PING)],
      };
    return { findings: [withoutSlurm(fleet)] };
  }

  const count = (of: "name" | "partition") => new Set(cluster.nodes.map((node) => node[of])).size;
  const findings = [
    ok(
      "slurm",
      `the controller answers: ${plural(count("name"), "node")} in ${plural(count("partition"), "partition")}`,
    ),
  ];
  if (fleet === undefined) return { findings };
  const jobs = await listJobs(cluster.call, { fleet: fleet.name, env }).catch((error: unknown) => {
    findings.push(
      problem("slurm", messageOf(error), "Run `squeue --me`, and tell the site if that fails too."),
    );
    return undefined;
  });
  if (isNeeded && fleet.resyncMs < POLITE_RESYNC_MS) {
    findings.push(
      warning(
        "slurm",
        "resync is under a minute, which many sites forbid.",
        "Remove it from the spec. A job's end is noticed at once without it.",
      ),
    );
  }
  return { findings: [...findings, ...(await checkAllocations(cluster, fleet.allocations, env))], jobs };
}

function withoutSlurm(fleet: Fleet | undefined): Finding {
  const remedy = "Load Slurm's module, or use a login node.";
  const needsJobs =
    fleet?.allocations.some((one) => one.mode === "always") || fleet?.workers.some((one) => one.allocation);
  return needsJobs
    ? problem("slurm", "Slurm's commands are not on PATH, so no job can be had.", remedy)
    : warning(
        "slurm",
        "Slurm's commands are not on PATH, so `reconcile exec` runs its command on this host.",
        remedy,
      );
}
