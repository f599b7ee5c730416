import { join } from "node:path";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { cursorDouble } from "../support/cursor-double.ts";
import { TestFleet } from "../support/fleet.ts";
import { loginNode } from "../support/login-node.ts";

export const KEY = "key_5f1c0ffee0ddba11";

/** A second copy of a replica finds its lock taken, by the first or by a child of it. No sampling can miss that. */
const LOCKED = 'exec 9>"$RECONCILE_WORKER.lock"; flock -n 9 || echo "$RECONCILE_WORKER" >>doubled; ';

export function specOf(edits: number) {
  const size = { cpus: 1, memory: "1G" };
  return {
    resync: "10s",
    allocations: {
      agent: { ...size, gpus: 1, time: "3m", renewBefore: "2m" },
      burst: { ...size, time: "10m", mode: "on-demand", releaseAfterIdle: "20s" },
    },
    workers: {
      plain: { command: `${LOCKED}exec sleep 100000`, replicas: 2 + (edits % 2), env: { EDITS: edits } },
      stubborn: {
        command: `${LOCKED}trap '' HUP TERM; setsid sleep 100000 & exec sleep 100000`,
        stopGrace: "1s",
      },
      placed: { command: `${LOCKED}exec sleep 100000`, allocation: "agent", stopGrace: "1s" },
      cursor: { cursor: true },
    },
  };
}

/** A real cluster and a watched fleet, with what the faults and the checks need to know of each other. */
export class Rig {
  edits = 0;
  /** The jobs that a fault has ended. */
  readonly cancelled = new Set<string>();
  readonly violations: string[] = [];
  /** A second login node needs root. */
  readonly standby;

  private constructor(
    readonly cluster: Cluster,
    readonly fleet: TestFleet,
    /** A job that the fleet did not make. */
    readonly strangersJob: string,
  ) {
    this.standby = process.getuid?.() === 0 ? loginNode(fleet, "login2") : undefined;
  }

  static async start(): Promise<Rig> {
    const cluster = await startCluster();
    const fleet = new TestFleet({ cluster, env: { CURSOR_API_KEY: KEY } });
    cursorDouble(fleet.home).install();
    const job = await cluster.slurm(
      "sbatch",
      "--parsable",
      "--mem=1G",
      "--time=10:00:00",
      "--wrap=sleep 100000",
    );
    await fleet.exec("tmux", ["new-session", "-d", "-s", "worker-plain", "sleep 54321"]);
    const rig = new Rig(cluster, fleet.spec(specOf(0)), job);
    await rig.watch();
    return rig;
  }

  /** Does what a service would: it starts a watcher on each login node that has none. */
  async watch(): Promise<void> {
    await this.fleet.run(["--watch", "--detach"]);
    await this.standby?.run("--watch", "--detach");
  }

  inHome(name: string): string {
    return join(this.fleet.home, name);
  }

  async jobs(): Promise<{ id: string; name: string; state: string }[]> {
    const rows = await this.cluster.slurm("squeue", "--noheader", "--states=all", "--format=%i %j %T");
    return rows.split("\n").map((row) => {
      const [id = "", name = "", state = ""] = row.split(" ");
      return { id, name, state };
    });
  }

  async stop(): Promise<void> {
    await this.fleet.close();
    await this.cluster.stop();
  }
}
