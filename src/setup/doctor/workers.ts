import { existsSync, statSync } from "node:fs";
import { quote } from "shlex";
import { type CursorCli, findCursor, loginCommand } from "../../cursor/cli.ts";
import { givenCredentials, isLoggedIn } from "../../cursor/credentials.ts";
import { inheritedEnvironment, workerEnvironment } from "../../launch/environment.ts";
import { requireFolder, workerFolder } from "../../launch/folder.ts";
import { besideSpec, requireProgram, requireTool } from "../../launch/program.ts";
import { secretsIn } from "../../launch/secrets.ts";
import type { CursorWorker, Fleet, WorkerSpec } from "../../spec/types.ts";
import { messageOf } from "../../system/errors.ts";
import { type Finding, folded, ok, problem, problemFrom, warning } from "./finding.ts";

/** What would stall each worker at its start. Nothing is installed, cloned or started. */
export async function checkWorkers(
  fleet: Fleet,
  env: NodeJS.ProcessEnv,
): Promise<{ findings: Finding[]; withSecrets: Set<string> }> {
  const inherited = inheritedEnvironment(env);
  const checkCursor = cursorChecker(fleet);
  const withSecrets = new Set<string>();
  const found: [string, Finding][] = [];
  for (const worker of fleet.workers.filter((one) => one.replicas > 0)) {
    const findings = exposedFiles(worker);
    try {
      const replica = { name: worker.name, index: 1, worker };
      const own = workerEnvironment(inherited, fleet, replica);
      const folder = workerFolder(fleet, replica);
      if (secretsIn(own).length > 0) {
        withSecrets.add(worker.name);
        requireTool("perl", "to keep the key out of the log", env);
      }
      if (worker.dir !== undefined && !worker.repo) requireFolder(folder);
      // The program may come with the clone, or exist only on a compute node.
      if (worker.command && !worker.allocation && existsSync(folder))
        requireProgram(fleet, besideSpec(fleet, worker.command)[0], own, folder);
      const keyIsShells = !workerEnvironment({}, fleet, replica).CURSOR_API_KEY;
      findings.push(
        worker.cursor ? await checkCursor(worker.cursor, own, keyIsShells) : ok("workers", "can start"),
      );
    } catch (error) {
      findings.push(problemFrom("workers", messageOf(error)));
    }
    found.push(...findings.map((finding): [string, Finding] => [worker.name, finding]));
  }
  return { findings: folded(found), withSecrets };
}

function exposedFiles({ envFile, cursor }: WorkerSpec): Finding[] {
  return [envFile, cursor?.authTokenFile].flatMap((file) =>
    file !== undefined && existsSync(file) && (statSync(file).mode & 0o044) !== 0
      ? warning("credentials", `${file} is not private to you.`, `Run \`chmod 600 ${quote(file)}\`.`)
      : [],
  );
}

/** The CLI is slow to start, so each question is put to it once for all workers. */
function cursorChecker({ cursor: settings }: Fleet) {
  const clis = new Map<string, CursorCli | undefined>();
  const logins = new Map<string, boolean>();
  return async (cursor: CursorWorker, env: NodeJS.ProcessEnv, keyIsShells: boolean): Promise<Finding> => {
    const user = JSON.stringify([env.PATH, env.HOME, env.XDG_CONFIG_HOME, env.CURSOR_CONFIG_DIR]);
    if (!clis.has(user)) clis.set(user, await findCursor(env));
    const cli = clis.get(user);
    if (!cli && !settings.install)
      return problem(
        "workers",
        "the Cursor CLI is not on PATH or in ~/.local/bin.",
        "Install it, or set cursor.install to true.",
      );
    if (!cli) for (const tool of ["curl", "bash"]) requireTool(tool, "to install the Cursor CLI", env);
    if (cli && cli.help.outcome !== "ok")
      return problem(
        "workers",
        `\`${cli.program} worker --help\` fails.`,
        "Update the CLI, or remove it so that it is installed afresh.",
      );

    const given = givenCredentials(cursor, env);
    const later = cli ? "" : `; the Cursor CLI will be fetched from ${settings.installUrl}`;
    if (given === false)
      return problem(
        "credentials",
        `authTokenFile ${cursor.authTokenFile} is missing or empty.`,
        "Put a token in it, or remove authTokenFile.",
      );
    if (given && cursor.authTokenFile === undefined && keyIsShells)
      return warning(
        "credentials",
        "CURSOR_API_KEY comes from this shell, so a service will lack it.",
        "Put it in a file of mode 600, and name that as envFile.",
      );
    if (given) return ok("credentials", `${cursor.authTokenFile ? "a token file" : "an API key"}${later}`);
    if (cli && !logins.has(user)) logins.set(user, await isLoggedIn(cli.program, env));
    if (logins.get(user)) return ok("credentials", "Cursor's stored login");
    const login = cli
      ? `Run \`${loginCommand(cli.program)}\``
      : "Run `reconcile start NAME` to install it, then log in as it says";
    return problem(
      "credentials",
      `Cursor has no credentials${later}.`,
      `${login}, or put CURSOR_API_KEY in the worker's envFile.`,
    );
  };
}
