import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Checkouts } from "../checkout/checkouts.ts";
import { cursorArgv, cursorDataFolder, cursorEnvironment } from "../cursor/command.ts";
import type { Ports } from "../cursor/ports.ts";
import { CursorSetup } from "../cursor/setup.ts";
import { sessionOf } from "../spec/replicas.ts";
import type { Argv, CursorWorker, Fleet, Replica } from "../spec/types.ts";
import { messageOf } from "../system/errors.ts";
import { Blocked } from "./blocked.ts";
import { type Environment, workerEnvironment } from "./environment.ts";
import { requireFolder, workerFolder } from "./folder.ts";
import { stepArguments } from "./on-node.ts";
import { besideSpec, requireProgram, requireTool } from "./program.ts";
import { secretsIn, withoutSecrets } from "./secrets.ts";
import type { Preparation, Seat } from "./types.ts";

interface Order {
  fleet: Fleet;
  replica: Replica;
  seat: Seat | undefined;
  signal: AbortSignal;
}

interface Command {
  argv: Argv;
  env: Environment;
  port?: number;
  note: string | undefined;
}

export class Preparer {
  readonly #checkouts = new Checkouts();
  readonly #cursor: CursorSetup;
  /** Looked for only until it is found: a fleet may have thousands of workers. */
  #tmux: string | undefined;

  constructor(
    private readonly inherited: Environment,
    private readonly ports: Ports,
    closed: AbortSignal,
  ) {
    this.#cursor = new CursorSetup(closed);
  }

  async prepare(order: Order): Promise<Preparation> {
    try {
      order.signal.throwIfAborted();
      return await this.#prepare(order);
    } catch (error) {
      if (order.signal.aborted)
        return { ready: false, reason: "Interrupted", message: "The start was called off." };
      const { reason, message } =
        error instanceof Blocked
          ? error
          : new Blocked("PrepareFailed", `Could not get ready: ${messageOf(error)}.`);
      return { ready: false, reason, message: withoutSecrets(message, {}) };
    }
  }

  /** What is quick to check comes first, so that no one waits for a clone to learn of a missing tool. */
  async #prepare(order: Order): Promise<Preparation> {
    const { fleet, replica, seat } = order;
    const { worker, name } = replica;
    if (this.#tmux === undefined) this.#tmux = requireTool("tmux", "to run workers", this.inherited);
    const srun = seat && requireTool("srun", "to run a worker in an allocation", this.inherited);
    if (worker.repo) this.#git();
    const folder = workerFolder(fleet, replica);
    const given = workerEnvironment(this.inherited, fleet, replica);
    const { argv, env, port, note } = worker.cursor
      ? await this.#cursorCommand(order, worker.cursor, folder, given)
      : await this.#plainCommand(order, folder, given);
    return {
      ready: true,
      note,
      launch: {
        replica: name,
        session: sessionOf(replica),
        argv: seat && srun ? [srun, ...stepArguments({ fleet, replica: name, argv, folder }, seat)] : argv,
        cwd: folder,
        env,
        secrets: secretsIn(env),
        mark: {
          revision: worker.revision,
          ...(seat && { jobId: seat.jobId, node: seat.node }),
          ...(port !== undefined && { port }),
        },
        stopGraceMs: worker.stopGraceMs,
      },
    };
  }

  async #plainCommand(order: Order, folder: string, env: Environment): Promise<Command> {
    const { fleet, replica, seat } = order;
    if (!replica.worker.command) throw new Error(`${replica.name} has neither command nor cursor`);
    const note = await this.#readyFolder(order, folder, env);
    const argv = besideSpec(fleet, replica.worker.command);
    // A compute node has programs that a login node lacks.
    if (!seat) requireProgram(fleet, argv[0], env, folder);
    return { argv, env, note };
  }

  async #cursorCommand(
    order: Order,
    cursor: CursorWorker,
    folder: string,
    given: Environment,
  ): Promise<Command> {
    const { fleet, replica, signal } = order;
    const env = cursorEnvironment(cursor, given);
    const cli = await untilAborted(signal, this.#cursor.ready(fleet.cursor, cursor, env));
    if (replica.worker.dir === undefined && !replica.worker.repo) mkdirSync(folder, { recursive: true });
    const note = await this.#readyFolder(order, folder, env);
    const dataFolder = cursorDataFolder(fleet.name, replica.name, this.inherited);
    mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
    const port = await this.ports.fresh(replica.name);
    return { argv: cursorArgv(cli, replica, cursor, { folder, dataFolder, port }), env, port, note };
  }

  async #readyFolder(
    { fleet, replica, signal }: Order,
    folder: string,
    env: Environment,
  ): Promise<string | undefined> {
    const { repo } = replica.worker;
    if (!repo) {
      requireFolder(folder);
      return undefined;
    }
    const postClone = repo.postClone && besideSpec(fleet, repo.postClone);
    const call = { git: this.#git(), cwd: dirname(fleet.file), env, signal };
    return this.#checkouts.ensure({ ...repo, postClone }, folder, call);
  }

  #git(): string {
    return requireTool("git", "for a worker with repo", this.inherited);
  }
}

/** Stops waiting for work that others share, and lets it go on. */
function untilAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
