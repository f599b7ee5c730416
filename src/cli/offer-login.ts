import { createInterface } from "node:readline";
import { execa } from "execa";
import { findCursor, loginArgv, loginCommand } from "../cursor/cli.ts";
import { hasCredentials } from "../cursor/credentials.ts";
import { Blocked } from "../launch/blocked.ts";
import { inheritedEnvironment, workerEnvironment } from "../launch/environment.ts";
import { replicasOf } from "../spec/replicas.ts";
import type { Fleet, Replica } from "../spec/types.ts";

/** Offers Cursor's login, on a terminal, to a named worker that has no credentials. */
export async function offerLogin(fleet: Fleet, name: string, env: NodeJS.ProcessEnv): Promise<void> {
  const replica = fleet.workers.flatMap(replicasOf).find((one) => one.name === name);
  const cursor = replica?.worker.cursor;
  if (replica === undefined || cursor === undefined) return;
  const workerEnv = environmentOf(fleet, replica, env);
  if (workerEnv === undefined) return;
  const cli = await findCursor(workerEnv);
  if (cli === undefined || (await hasCredentials(cli.program, cursor, workerEnv))) return;

  if (!(await confirm(`${name} needs a Cursor login. Run \`${loginCommand(cli.program)}\` now?`))) return;
  const [program, ...args] = loginArgv(cli.program);
  await execa(program, args, { env: workerEnv, extendEnv: false, stdio: "inherit", reject: false });
}

/** Undefined where its envFile cannot be read. The start then stalls, and says so. */
function environmentOf(fleet: Fleet, replica: Replica, env: NodeJS.ProcessEnv) {
  try {
    return workerEnvironment(inheritedEnvironment(env), fleet, replica);
  } catch (error) {
    if (error instanceof Blocked) return undefined;
    throw error;
  }
}

/** The terminal edits the line itself, so Ctrl-C ends the command as at any other moment. Ctrl-D is a no. */
async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${question} [Y/n] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const answer = await new Promise<string | undefined>((resolve) =>
    lines.on("line", resolve).on("close", resolve),
  );
  lines.close();
  if (answer === undefined) process.stderr.write("\n");
  return answer !== undefined && !/^\s*n/i.test(answer);
}
