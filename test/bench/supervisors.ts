import { execFileSync } from "node:child_process";
import { constants, openSync, readFileSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { liveHolder } from "../../src/state/lease.ts";
import { TestFleet } from "../support/fleet.ts";
import * as peers from "./peers.ts";
import { later } from "./tidy.ts";

/** How one tool runs the same workers. Each starts its daemon from nothing, and keeps a log of each worker. */
interface Tool {
  configure(user: TestFleet, script: string, count: number): { start: string[]; status: string[] };
  daemon(user: TestFleet): number;
}

export const RECONCILE: Tool = {
  configure(user, script, replicas) {
    user.spec({ workers: { w: { command: ["/bin/sh", script], replicas } } });
    const command = [process.execPath, user.command];
    return { start: [...command, "--watch", "--detach"], status: [...command, "status"] };
  },
  daemon: (user) => Number(liveHolder(user.state)?.pid),
};

/** The least that any tool could do in tmux: a shell loop in each pane, and `cat` for its log. */
const BARE_TMUX: Tool = {
  configure({ home }, script, count) {
    const each = (line: (n: number) => string) => Array.from({ length: count }, (_, n) => line(n));
    const lines = [
      "set-option -gw automatic-rename off",
      ...each((n) => `new-session -d -s w${n} /bin/sh -c 'while :; do /bin/sh ${script}; done'`),
      ...each((n) => `pipe-pane -t =w${n}: 'exec cat >>${home}/${n}.log'`),
    ];
    writeFileSync(join(home, "panes"), lines.join("\n"));
    return {
      start: ["tmux", "-f", "/dev/null", "start-server", ";", "source-file", "panes"],
      status: ["tmux", "ls"],
    };
  },
  daemon: (user) => Number(user.processes({}, /^tmux /)[0]),
};

export async function installedTools(): Promise<Record<string, Tool | undefined>> {
  const [pm2, supervisord] = [await peers.pm2(), await peers.supervisord()];
  return {
    reconcile: RECONCILE,
    pm2: pm2 === undefined ? undefined : pm2At(pm2),
    supervisord: supervisord === undefined ? undefined : supervisordAt(supervisord),
    "floor: bare tmux": BARE_TMUX,
  };
}

/** A tool with workers that each say their pid, through a FIFO, as their first act. */
export class Supervised {
  /** pm2's update checks are off. */
  readonly user = new TestFleet({ env: { PM2_DISCRETE_MODE: "1", PM2_DISABLE_VERSION_CHECK: "1" } });
  /** In the order that they started. */
  readonly pids: number[] = [];
  readonly #commands;
  #onStart = () => {};

  constructor(
    private readonly tool: Tool,
    readonly count: number,
  ) {
    const [fifo, script] = [join(this.user.home, "started"), join(this.user.home, "worker.sh")];
    execFileSync("mkfifo", [fifo]);
    writeFileSync(script, `echo $$ >${fifo}\nexec sleep 100000\n`);
    const fifoStream = new Socket({
      fd: openSync(fifo, constants.O_RDWR | constants.O_NONBLOCK),
      writable: false,
    });
    createInterface({ input: fifoStream }).on("line", (pid) => {
      this.pids.push(Number(pid));
      this.#onStart();
    });
    later(() => this.user.close().finally(() => fifoStream.destroy()));
    this.#commands = tool.configure(this.user, script, count);
  }

  get daemon(): number {
    return this.tool.daemon(this.user);
  }

  /** The time until the last worker runs. */
  async start(): Promise<number> {
    const began = performance.now();
    const [at] = await Promise.all([this.#started(this.count), this.#run(this.#commands.start)]);
    return at - began;
  }

  /** Kills the worker that has run longest, and gives the time until it runs again. */
  async killOne(): Promise<number> {
    const again = this.#started(this.pids.length + 1);
    const began = performance.now();
    process.kill(Number(this.pids.at(-this.count)), "SIGKILL");
    return (await again) - began;
  }

  status(): Promise<void> {
    return this.#run(this.#commands.status);
  }

  /** The tool's own processes, and the workers. */
  processes(): number[] {
    return [...new Set([this.daemon, ...this.user.processes(), ...this.user.tmuxProcesses()])];
  }

  #started(count: number): Promise<number> {
    return new Promise((resolve) => {
      this.#onStart = () => this.pids.length === count && resolve(performance.now());
    });
  }

  async #run([program = "", ...args]: string[]): Promise<void> {
    const { exitCode, stdout, stderr } = await this.user.exec(program, args);
    if (exitCode !== 0) throw new Error(`${program} ${args.join(" ")} failed:\n${stdout}\n${stderr}`);
  }
}

function pm2At(pm2: string): Tool {
  return {
    configure({ home }, script, count) {
      const apps = Array.from({ length: count }, (_, n) => ({
        name: `w${n}`,
        script,
        interpreter: "/bin/sh",
      }));
      writeFileSync(join(home, "apps.json"), JSON.stringify({ apps }));
      return {
        start: [process.execPath, pm2, "start", "apps.json"],
        status: [process.execPath, pm2, "status"],
      };
    },
    daemon: ({ home }) => Number(readFileSync(join(home, ".pm2/pm2.pid"), "utf8")),
  };
}

function supervisordAt(supervisord: string): Tool {
  return {
    configure({ home }, script, count) {
      const lines = [
        `[supervisord]\nchildlogdir=${home}\nminfds=${count * 8 + 1024}`,
        `[unix_http_server]\nfile=${home}/socket`,
        `[supervisorctl]\nserverurl=unix://${home}/socket`,
        "[rpcinterface:supervisor]\nsupervisor.rpcinterface_factory=supervisor.rpcinterface:make_main_rpcinterface",
        `[program:w]\ncommand=/bin/sh ${script}\nautorestart=true\nnumprocs=${count}\nprocess_name=w%(process_num)s`,
      ];
      writeFileSync(join(home, "supervisord.conf"), lines.join("\n"));
      const config = ["-c", join(home, "supervisord.conf")];
      return {
        start: [supervisord, ...config],
        status: [join(dirname(supervisord), "supervisorctl"), ...config, "status"],
      };
    },
    daemon: ({ home }) => Number(readFileSync(join(home, "supervisord.pid"), "utf8")),
  };
}
