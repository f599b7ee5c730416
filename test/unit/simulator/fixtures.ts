import type { Launch } from "../../../src/host/types.ts";
import { SimulatedCluster } from "../../../src/simulator/cluster.ts";
import type { JobRequest, Slurm } from "../../../src/slurm/types.ts";
import type { Lane, Size } from "../../../src/spec/types.ts";
import { HOUR, SECOND } from "../../../src/system/clock.ts";
import { SimulatedClock } from "../../support/simulated-clock.ts";

export const GRACE = 10 * SECOND;

export function newCluster() {
  const clock = new SimulatedClock();
  const cluster = new SimulatedCluster(clock);
  return { clock, cluster, slurm: cluster.connect("lab") };
}

export function request(size: Partial<Size> = {}, lane: Partial<Lane> = {}): JobRequest {
  return {
    jobName: "agent",
    mark: { allocation: "agent", generation: 1, revision: "r1", lane: "main" },
    holder: "salloc",
    size: { gpus: 0, nodes: 1, timeMs: HOUR, ...size },
    lane: { name: "main", paid: false, extraArgs: [], ...lane },
    avoid: [],
  };
}

export async function submit(slurm: Slurm, wanted = request()): Promise<string> {
  const submission = await slurm.submit(wanted);
  if (submission.outcome !== "accepted") throw new Error(submission.message);
  return submission.jobId;
}

export function launch(jobId?: string): Launch {
  const mark = { revision: "r1", jobId };
  return {
    replica: "w",
    session: "worker-w",
    argv: ["w"],
    cwd: "/",
    env: {},
    secrets: [],
    mark,
    stopGraceMs: GRACE,
  };
}
