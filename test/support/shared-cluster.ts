import { afterAll, beforeAll, type TestContext } from "vitest";
import { type Cluster, type ClusterOptions, startCluster } from "./cluster.ts";
import { aFleet, queueOf } from "./real.ts";

/** One cluster for a `describe` whose tests run in turn. Each gets a new user, and leaves the queue empty. */
export function shareCluster(options?: ClusterOptions) {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster(options);
  });
  afterAll(() => cluster?.stop());
  return (context: TestContext) => {
    // These run last first, so no watcher is left to replace the jobs.
    context.onTestFinished(() => cluster.cancelAll());
    return { cluster, fleet: aFleet(context, { cluster }), ...queueOf(cluster) };
  };
}
