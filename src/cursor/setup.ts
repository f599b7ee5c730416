import { statSync } from "node:fs";
import { Blocked } from "../launch/blocked.ts";
import { causeOf } from "../launch/failure.ts";
import type { CursorSettings, CursorWorker } from "../spec/types.ts";
import { DAY, MINUTE, SECOND } from "../system/clock.ts";
import { type CursorCli, candidates, findCursor, loginCommand } from "./cli.ts";
import { givenCredentials, isLoggedIn } from "./credentials.ts";
import { installCursor, installFailed } from "./install.ts";
import { SharedAnswers } from "./shared-answers.ts";

/** The least time between two installs, whatever came of the first. */
const INSTALL_RETRY_MS = MINUTE;

/** How long a login is believed. A lost one makes the worker exit, and is found out after this. */
const LOGIN_KEPT_MS = 30 * SECOND;

/** Sees to the CLI and its credentials. What is slow is done once for all replicas. */
export class CursorSetup {
  readonly #searches = new SharedAnswers<CursorCli | undefined>((cli) =>
    cli?.help.outcome === "ok" ? DAY : 0,
  );
  readonly #installs = new SharedAnswers<void>(() => INSTALL_RETRY_MS);
  readonly #logins = new SharedAnswers<boolean>((loggedIn) => (loggedIn ? LOGIN_KEPT_MS : 0));

  /** No one replica may call off work that others wait for: only `closed` does. */
  constructor(private readonly closed: AbortSignal) {}

  async ready(settings: CursorSettings, cursor: CursorWorker, env: NodeJS.ProcessEnv): Promise<CursorCli> {
    const cli = (await this.#find(env)) ?? (await this.#install(settings, env));
    if (cli.help.outcome !== "ok") {
      throw new Blocked(
        "CursorBroken",
        `\`${cli.program} worker --help\` failed: ${causeOf(cli.help, env)}. Update the CLI, or remove it so that it is installed afresh.`,
      );
    }
    const account = JSON.stringify([cli.program, env.HOME, env.XDG_CONFIG_HOME, env.CURSOR_CONFIG_DIR]);
    const askCli = () => isLoggedIn(cli.program, env, this.closed);
    if (givenCredentials(cursor, env) ?? (await this.#logins.get(account, askCli))) return cli;
    throw new Blocked(
      "LoginNeeded",
      cursor.authTokenFile === undefined
        ? `Cursor has no credentials. Run \`${loginCommand(cli.program)}\`, or put CURSOR_API_KEY in the worker's envFile.`
        : `authTokenFile ${cursor.authTokenFile} is missing or empty. Put a token in it, or remove authTokenFile and run \`${loginCommand(cli.program)}\`.`,
    );
  }

  /** The question names each file's version, so an update or an install by hand is seen at once. */
  #find(env: NodeJS.ProcessEnv): Promise<CursorCli | undefined> {
    const versions = candidates(env).map((file) => [
      file,
      statSync(file, { throwIfNoEntry: false })?.ctimeMs,
    ]);
    return this.#searches.get(JSON.stringify(versions), () => findCursor(env, this.closed));
  }

  async #install({ install, installUrl }: CursorSettings, env: NodeJS.ProcessEnv): Promise<CursorCli> {
    if (!install) {
      throw new Blocked(
        "CursorMissing",
        "The Cursor CLI (cursor-agent or agent) is not on PATH or in ~/.local/bin. Install it, or set cursor.install to true.",
      );
    }
    await this.#installs.get(JSON.stringify([installUrl, env.HOME]), () =>
      installCursor(installUrl, env, this.closed),
    );
    const cli = await this.#find(env);
    if (!cli) throw installFailed("left no cursor-agent on PATH or in ~/.local/bin", installUrl);
    return cli;
  }
}
