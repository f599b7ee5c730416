import type { Launch, OtherCopies, Sighting } from "../host/types.ts";
import { workerStepName } from "../slurm/step.ts";
import { SECOND } from "../system/clock.ts";
import type { SimulatedCluster } from "./cluster.ts";
import type { Timeline } from "./timeline.ts";

/** How long a host's tmux server may be quiet before the others call it `silent`. */
const SILENT_AFTER_MS = 45 * SECOND;

/** How often a host with workers writes its records, and ends what has lost its pane. */
const BEAT_MS = 3 * SECOND;

/** How long a worker lives that crashes at once. */
const CRASH_AFTER_MS = 5;

const SIGNAL_CODES = { TERM: 143, KILL: 137 } as const;

/** Where the workers that have a `jobId` run. */
export interface Placement {
  cluster: SimulatedCluster;
  fleet: string;
}

export interface LoginNode {
  name: string;
  condition: "up" | "frozen" | "lost";
  tmuxFails: boolean;
  /** Since when its tmux server has written no heartbeat. */
  quietSince?: number;
}

/** One pane, and all that was started in it. */
export interface Copy {
  replica: string;
  host: LoginNode;
  launch: Launch;
  /** New with each run. */
  pid: number;
  hasPane: boolean;
  /** Set once the worker itself has exited. */
  code?: number;
  /** The worker, or a child of it, still runs. */
  alive: boolean;
  disowned: boolean;
  /** Its record went with the state folder, and its host has not written it again. */
  unrecorded?: boolean;
  /** The state folder was lost while its host could not speak for it, so nothing tells the others of it in time. */
  forgotten?: boolean;
  endStep?: () => void;
}

export interface HostAct {
  kind: "start" | "rerun" | "stop" | "disown";
  at: number;
  replica: string;
  /** The host that asked. */
  host: string;
  /** Whether the replica had a live process then. */
  alive: boolean;
}

/** The truth about one fleet's panes and processes on every login node. */
export class LoginNodes {
  readonly copies = new Map<string, Copy[]>();
  /** The host of each session on a user's default tmux server. */
  readonly externals = new Map<string, LoginNode>();
  readonly crashCodes = new Map<string, number>();
  readonly ignoringTerm = new Set<string>();
  readonly lastWords = new Map<string, string>();
  readonly acts: HostAct[] = [];
  readonly listeners = new Set<(copy: Copy) => void>();
  readonly #hosts = new Map<string, LoginNode>();
  #lastPid = 1000;

  constructor(
    readonly timeline: Timeline,
    private readonly placement?: Placement,
  ) {}

  host(name: string): LoginNode {
    const host = this.#hosts.get(name) ?? { name, condition: "up", tmuxFails: false };
    this.#hosts.set(name, host);
    return host;
  }

  copiesOf(replica: string): Copy[] {
    return this.copies.get(replica) ?? [];
  }

  copiesOn(host: LoginNode): Copy[] {
    return [...this.copies.values()].flat().filter((copy) => copy.host === host);
  }

  /** What a look from that host finds. Its own panes come first; of the others it has only their records. */
  sight(replica: string, from: LoginNode): Sighting {
    const copies = this.copiesOf(replica);
    const own = copies.filter((copy) => copy.host === from);
    const pane = own.find((copy) => copy.hasPane && !copy.disowned);
    if (pane) {
      const heard = copies.filter(
        (copy) => copy.host !== from && isOnRecord(copy) && !this.#isSilent(copy.host),
      );
      return sightingOf(pane, {
        twinOn: heard.find(({ code }) => code === undefined)?.host.name,
        remainsOn: heard.find(({ code }) => code !== undefined)?.host.name,
      });
    }
    if (own.some((copy) => !copy.hasPane && hasLocalProcess(copy))) return { kind: "stray" };

    const other = copies.findLast((copy) => copy.host !== from && isOnRecord(copy));
    if (!other) return { kind: this.externals.get(replica) === from ? "external" : "absent" };
    return this.#isSilent(other.host) ? { kind: "silent", host: other.host.name } : sightingOf(other);
  }

  open(host: LoginNode, launch: Launch): void {
    const { replica } = launch;
    const copy = { replica, host, launch, pid: 0, hasPane: true, alive: false, disowned: false };
    host.quietSince = undefined;
    this.copies.set(replica, [...this.copiesOf(replica).filter((old) => old.alive || old.hasPane), copy]);
    this.run(copy);
  }

  run(copy: Copy): void {
    const pid = ++this.#lastPid;
    copy.pid = pid;
    copy.code = undefined;
    copy.alive = true;
    const crashCode = this.#enterJob(copy) ? this.crashCodes.get(copy.replica) : 1;
    if (crashCode !== undefined) {
      this.timeline.after(CRASH_AFTER_MS, () => {
        if (copy.pid === pid) this.exit(copy, crashCode);
      });
    }
    this.changed(copy);
  }

  exit(copy: Copy, code: number, leavesChildren = false): void {
    if (!copy.alive) return;
    copy.code ??= code;
    copy.alive = leavesChildren;
    if (!leavesChildren) copy.endStep?.();
    this.changed(copy);
  }

  signal(copy: Copy, signal: keyof typeof SIGNAL_CODES): void {
    if (signal === "KILL" || !this.ignoringTerm.has(copy.replica)) this.exit(copy, SIGNAL_CODES[signal]);
  }

  /** Kills what is left of it, and closes its pane. */
  remove(copy: Copy): void {
    this.copies.set(
      copy.replica,
      this.copiesOf(copy.replica).filter((other) => other !== copy),
    );
    this.signal(copy, "KILL");
    this.changed(copy);
  }

  /** What a host does with a copy that the others gave up on. */
  retire(copy: Copy): void {
    if (!answers(copy.host) || !copy.hasPane || !copy.disowned) return;
    this.signal(copy, "TERM");
    if (copy.alive) this.timeline.after(copy.launch.stopGraceMs, () => this.remove(copy));
    else this.remove(copy);
  }

  /** A host's next beat, which outlives its tmux server: it writes a lost record again, and ends strays. */
  beatFor(copy: Copy): void {
    this.timeline.after(BEAT_MS, () => {
      if (copy.host.condition !== "up") {
        copy.forgotten ||= copy.unrecorded;
        return;
      }
      if (copy.hasPane || hasLocalProcess(copy)) copy.unrecorded = false;
      if (copy.hasPane || !hasLocalProcess(copy)) return;
      this.timeline.after(copy.launch.stopGraceMs, () => copy.host.condition === "up" && this.remove(copy));
    });
  }

  changed(copy: Copy): void {
    for (const listener of this.listeners) listener(copy);
  }

  #isSilent({ quietSince = Infinity }: LoginNode): boolean {
    return this.timeline.now() - quietSince >= SILENT_AFTER_MS;
  }

  /** False where srun would fail, because the job is not running. */
  #enterJob(copy: Copy): boolean {
    const { jobId } = copy.launch.mark;
    if (jobId === undefined || !this.placement) return true;
    const { cluster, fleet } = this.placement;
    if (!cluster.liveJobs.some((job) => job.id === jobId && job.phase === "running")) return false;
    copy.endStep = cluster.startStep(jobId, workerStepName(fleet, copy.replica), {
      ignoresTerm: () => this.ignoringTerm.has(copy.replica),
      onEnd: (signal) => this.exit(copy, SIGNAL_CODES[signal]),
    });
    return true;
  }
}

/** Whether its tmux server is there to act on what other hosts ask. */
export function answers(host: LoginNode): boolean {
  return host.quietSince === undefined;
}

/** A step that has lost its srun runs on where only Slurm can see it. */
function hasLocalProcess(copy: Copy): boolean {
  return copy.alive && copy.endStep === undefined;
}

/** A server that has gone quiet has not withdrawn its records. */
export function isOnRecord(copy: Copy): boolean {
  return !copy.disowned && !copy.unrecorded && (copy.hasPane || hasLocalProcess(copy) || !answers(copy.host));
}

function sightingOf({ host, pid, code, launch, hasPane }: Copy, others?: OtherCopies): Sighting {
  const run = { host: host.name, run: String(pid), mark: launch.mark, ...others };
  return code === undefined || !hasPane ? { kind: "running", ...run, pid } : { kind: "exited", ...run, code };
}
