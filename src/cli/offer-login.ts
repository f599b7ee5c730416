import { createInterface } from "node:readline/promises";
import { execa } from "execa";
import { findCursor, loginArgv, loginCommand } from "../cursor/cli.ts";
import { hasCredentials } from "../cursor/credentials.ts";
import { inheritedEnvironment, workerEnvironment } from "../launch/environment.ts";
import { replicasOf } from "../spec/replicas.ts";
import type { Fleet } from "../spec/types.ts";

/** Offers Cursor's login, on a terminal, to a named worker that has no credentials. */
export async function offerLogin(fleet: Fleet, name: string, env: NodeJS.ProcessEnv): Promise<void> {
  const replica = fleet.workers.flatMap(replicasOf).find((one) => one.name === name);
  const cursor = replica?.worker.cursor;
  if (replica === undefined || cursor === undefined) return;
  const workerEnv = workerEnvironment(inheritedEnvironment(env), fleet, replica);
  const cli = await findCursor(workerEnv);
  if (cli === undefined || (await hasCredentials(cli.program, cursor, workerEnv))) return;

  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(
    `${name} needs a Cursor login. Run \`${loginCommand(cli.program)}\` now? [Y/n] `,
  );
  terminal.close();
  if (/^\s*n/i.test(answer)) return;
  const [program, ...args] = loginArgv(cli.program);
  await execa(program, args, { env: workerEnv, extendEnv: false, stdio: "inherit", reject: false });
}
