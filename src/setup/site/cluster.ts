import { type Call, slurmCaller } from "../../slurm/call.ts";
import { SlurmError } from "../../slurm/error.ts";
import { listNodes } from "../../slurm/nodes.ts";
import type { ClusterNode } from "../../slurm/types.ts";
import { PATIENCE_MS } from "../ask.ts";
import { type Policy, readPolicy } from "./policy.ts";

export interface Cluster {
  call: Call;
  nodes: ClusterNode[];
  policy: Policy;
}

/** One look at the cluster, or why there can be none. A controller that is silent is asked only once. */
export async function lookAtCluster(env: NodeJS.ProcessEnv): Promise<Cluster | SlurmError> {
  const call = slurmCaller(env, PATIENCE_MS);
  try {
    const nodes = await listNodes(call);
    return { call, nodes, policy: await readPolicy(call) };
  } catch (error) {
    if (error instanceof SlurmError) return error;
    throw error;
  }
}
