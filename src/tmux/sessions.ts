import { randomUUID } from "node:crypto";
import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../system/errors.ts";
import { defineLaunch, type Program } from "./launch-file.ts";
import { sessionName, sessionTarget } from "./names.ts";
import { makeRunFolder } from "./paths.ts";
import { fleetServer, killSession, tmuxFailure } from "./server.ts";

/** Programs that outlive the command that started them, each in a session of the fleet's tmux server. */
export interface Sessions {
  /** A private folder on local disk, made where it is missing. */
  runFolder(): string;
  /** The session ends when its program does. Of many callers with one name, one gets `opened`. */
  open(session: Program & { name: string }): Promise<"opened" | "exists">;
  /** Hangs up on its program. A session that is not there is no failure. */
  close(name: string): Promise<void>;
}

export function createSessions({ fleet, env }: { fleet: string; env: NodeJS.ProcessEnv }): Sessions {
  const server = fleetServer(fleet, env);
  const runFolder = () => makeRunFolder(fleet, env);
  return {
    runFolder,
    close: (name) => killSession(server, sessionTarget(name)),
    async open({ name, ...program }) {
      if (!statSync(program.cwd, { throwIfNoEntry: false })?.isDirectory()) {
        throw new UserError(`Cannot open the session ${name} in ${program.cwd}: there is no such folder.`);
      }
      const file = join(runFolder(), `${randomUUID()}.launch`);
      try {
        writeFileSync(file, `${defineLaunch(program)}rm -f "$0"; launch\n`, { mode: 0o600, flag: "wx" });
        const result = await server.startAndAsk([
          "new-session",
          "-d",
          "-s",
          sessionName(name),
          "/bin/sh",
          file,
        ]);
        if (result.outcome === "ok") return "opened";
        if (!result.stderr.includes("duplicate session"))
          throw tmuxFailure(`open the session ${name}`, result);
      } catch (error) {
        rmSync(file, { force: true });
        throw error;
      }
      rmSync(file, { force: true });
      return "exists";
    },
  };
}
