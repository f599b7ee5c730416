import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { type Target, targetOf } from "../session/locate.ts";
import { Session } from "../session/session.ts";
import { readSpec } from "../session/spec-file.ts";
import type { Slurm } from "../slurm/types.ts";
import { SECOND } from "../system/clock.ts";
import { UserError } from "../system/errors.ts";
import { fleetServer } from "../tmux/server.ts";

/** A controller that has stopped answering must not keep the demo from ending. */
const DOWN_DEADLINE_MS = 30 * SECOND;

export type Connect = (target: Target) => Slurm;

/** A fleet of its own, whose spec, state and tmux server are all in one scratch folder. */
export class Stage {
  readonly target: Target;
  readonly slurm: Slurm;
  readonly session: Session;
  readonly spec: string;
  readonly #scratch: string;

  constructor(userEnv: NodeJS.ProcessEnv, connect: Connect) {
    // Where tmux keeps its sockets: local, and a short path.
    this.#scratch = mkdtempSync(join(userEnv.TMUX_TMPDIR || "/tmp", "demo-"));
    try {
      const env = {
        ...userEnv,
        XDG_STATE_HOME: this.#scratch,
        XDG_CACHE_HOME: join(this.#scratch, "cache"),
        TMUX_TMPDIR: this.#scratch,
      };
      const file = join(this.#scratch, "reconcile.yaml");
      this.spec = specText(this.#scratch.slice(-4).toLowerCase());
      writeFileSync(file, this.spec);
      const spec = readSpec(file, env);
      this.target = targetOf(spec, env);
      this.slurm = connect(this.target);
      const options = { role: "watcher", scope: "fleet", watchJobs: true } as const;
      const session = Session.open(this.target, spec, {
        ...options,
        logger: pino({ enabled: false }),
        slurm: this.slurm,
      });
      if (session === undefined) throw new UserError(`Something else is using ${this.#scratch}.`);
      this.session = session;
    } catch (error) {
      rmSync(this.#scratch, { recursive: true, force: true });
      throw error;
    }
  }

  /** Takes all of it down. Resolves with whether Slurm has confirmed that no job is left. */
  async strike(): Promise<boolean> {
    const { session, target } = this;
    const down = session.handle({ type: "down", force: true }).then(() => session.ended);
    const end = await Promise.race([down, sleep(DOWN_DEADLINE_MS, "late", { ref: false })]);
    await session.end("closed");
    await fleetServer(target.fleet, target.env).ask(["kill-server"]);
    rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 5 });
    return end === "down";
  }
}

/** The names are unique, so that no job or fleet of the user's can be taken for the demo's. */
function specText(suffix: string): string {
  return `fleet: demo-${suffix}
allocations:
  demo-${suffix}: { cpus: 1, memory: 100M, time: 5m, renewBefore: never }
workers:
  sleeper: { command: [sleep, "300"], replicas: 2 }
`;
}
