import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { liveHolder } from "../../src/state/lease.ts";
import { SECOND } from "../../src/system/clock.ts";
import { signalProcess } from "../../src/system/signal.ts";
import { type Rig, specOf } from "./rig.ts";

/** A seeded choice. */
export type Pick = <T>(choices: readonly T[]) => T;

/** It resolves once the fault has been mended. */
export type Fault = (rig: Rig, pick: Pick) => Promise<unknown>;

const SECONDS = [1, 3, 8, 20];

const awhile = (pick: Pick) => sleep(pick(SECONDS) * SECOND);

const BAD_SQUEUES = [
  "exit 1",
  "sleep 1000",
  "echo '<html>'",
  "echo 'squeue: error: Unable to contact slurm controller' >&2",
  'rm -f "$0"',
];

/** After these alone, every worker on a login node must still have its pid. */
export const HARMLESS = {
  async badSqueue({ fleet }, pick) {
    const shim = fleet.shim("squeue", pick(BAD_SQUEUES));
    await awhile(pick);
    rmSync(shim, { force: true });
  },
  async pauseController({ cluster }, pick) {
    cluster.pause();
    await awhile(pick);
    cluster.resume();
  },
  async restartController({ cluster }, pick) {
    cluster.resume();
    await cluster.stopController();
    await awhile(pick);
    await cluster.startController();
  },
  async breakSpec(rig, pick) {
    rig.fleet.spec(pick(["", "workers: [", "wrokers: {}"]));
    await awhile(pick);
    rig.fleet.spec(specOf(rig.edits));
  },
  killWatcher: async (rig) => signalAll(watchers(rig), "SIGKILL"),
  async freezeWatcher(rig, pick) {
    const pids = watchers(rig).filter((pid) => pid === liveHolder(rig.fleet.state)?.pid);
    signalAll(pids, "SIGSTOP");
    await sleep(pick([...SECONDS, 45]) * SECOND);
    signalAll(pids, "SIGCONT");
  },
  deleteSocket: async ({ fleet }) =>
    rmSync(join(fleet.root, `tmux/tmux-${process.getuid?.()}/reconcile-default`), { force: true }),
  deleteState: async ({ fleet }) => fleet.exec("rm", ["-rf", fleet.state]),
} satisfies Record<string, Fault>;

export const HARMFUL = {
  async cancelJob(rig, pick) {
    const running = await rig.jobs().catch(() => []);
    const ids = running.flatMap(({ id, state }) =>
      state === "RUNNING" && id !== rig.strangersJob ? id : [],
    );
    if (ids.length === 0) return;
    const id = pick(ids);
    rig.cancelled.add(id);
    await rig.fleet.exec("scancel", [id]);
  },
  async killWorker({ fleet }, pick) {
    const name = pick(["plain", "plain-2", "stubborn", "placed", "cursor"]);
    signalAll(fleet.processes({ RECONCILE_WORKER: name }).slice(0, 1), "SIGKILL");
  },
  killTmux: ({ fleet }) => fleet.tmux("kill-server"),
  edit: async (rig) => rig.fleet.spec(specOf(++rig.edits)),
  restart: ({ fleet }, pick) => fleet.run(["restart", pick(["plain", "stubborn", "agent"]), "--timeout=20s"]),
} satisfies Record<string, Fault>;

function watchers({ fleet }: Rig): number[] {
  return fleet.processes({}, /^\S*node .*--supervised=/);
}

function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) signalProcess(pid, signal);
}
