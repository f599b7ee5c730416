import { dirname } from "node:path";
import { Checkouts } from "../checkout/checkouts.ts";
import { messageOf } from "../system/errors.ts";
import { Blocked } from "./blocked.ts";
import { inheritedEnvironment, workerEnvironment } from "./environment.ts";
import { requireFolder, workerFolder } from "./folder.ts";
import { stepArguments } from "./on-node.ts";
import { besideSpec, requireProgram, requireTool } from "./program.ts";
import { secretsIn } from "./secrets.ts";
import { sessionName } from "./session-name.ts";
import type { Launcher } from "./types.ts";

export function createLauncher(options: { env: NodeJS.ProcessEnv }): Launcher {
  const inherited = inheritedEnvironment(options.env);
  const checkouts = new Checkouts();
  return {
    async prepare(fleet, replica, seat, signal) {
      try {
        const { worker } = replica;
        requireTool("tmux", "to run workers", inherited);
        const env = workerEnvironment(inherited, fleet, replica);
        const cwd = workerFolder(fleet, replica);
        const note =
          worker.repo &&
          (await checkouts.ensure(worker.repo, cwd, {
            git: requireTool("git", "for repo", inherited),
            cwd: dirname(fleet.file),
            env,
            signal,
          }));
        requireFolder(cwd);
        if (!worker.command) throw new Blocked("CursorMissing", "Cursor workers cannot be launched yet.");
        let argv = besideSpec(fleet, worker.command);
        if (seat)
          argv = [
            requireTool("srun", "to run a worker in an allocation", inherited),
            ...stepArguments(fleet, replica, seat, argv, cwd),
          ];
        else requireProgram(fleet, argv[0], env, cwd);
        const mark = { revision: worker.revision, ...(seat && { jobId: seat.jobId, node: seat.node }) };
        const launch = {
          replica: replica.name,
          session: sessionName(replica),
          argv,
          cwd,
          env,
          secrets: secretsIn(env),
          mark,
          stopGraceMs: worker.stopGraceMs,
        };
        return { ready: true, launch, note };
      } catch (error) {
        return {
          ready: false,
          reason: error instanceof Blocked ? error.reason : "PrepareFailed",
          message: messageOf(error),
        };
      }
    },
    probe: () => Promise.resolve({ state: "unknown", detail: "no probe" }),
    forget() {},
    close: () => Promise.resolve(),
  };
}
