import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Blocked } from "../launch/blocked.ts";
import { causeOf } from "../launch/failure.ts";
import { requireTool } from "../launch/program.ts";
import { MINUTE } from "../system/clock.ts";
import { run } from "../system/run.ts";

const DOWNLOAD_LIMIT_MS = MINUTE;

/** The script fetches the CLI itself, which is large. */
const INSTALL_LIMIT_MS = 10 * MINUTE;

/** Downloads the whole script before running any of it. curl honours the site's proxy and certificates. */
export async function installCursor(
  url: string,
  environment: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<void> {
  const env = { ...environment, CURSOR_API_KEY: undefined };
  const curl = requireTool("curl", "to install the Cursor CLI", env);
  const bash = requireTool("bash", "to install the Cursor CLI", env);
  const cwd = mkdtempSync(join(tmpdir(), "reconcile-install-"));
  try {
    // The URL goes through stdin, since a mirror's may hold a password.
    const options = [
      "--fail",
      "--silent",
      "--show-error",
      "--location",
      "--globoff",
      "--proto-redir",
      "=https",
    ];
    const download = await run(curl, [...options, "--output", "install.sh", "--config", "-"], {
      cwd,
      env,
      signal,
      input: `url = ${JSON.stringify(url)}\n`,
      timeoutMs: DOWNLOAD_LIMIT_MS,
    });
    if (download.outcome !== "ok")
      throw installFailed(`could not be downloaded: ${causeOf(download, env)}`, url);
    const install = await run(bash, ["install.sh"], { cwd, env, signal, timeoutMs: INSTALL_LIMIT_MS });
    if (install.outcome !== "ok") throw installFailed(`failed: ${causeOf(install, env)}`, url);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

export function installFailed(how: string, url: string): Blocked {
  return new Blocked(
    "CursorInstallFailed",
    `The Cursor CLI's installer, ${url.replace(/\?.*/, "")}, ${how}. Set HTTPS_PROXY if this host needs a proxy, or install the CLI by hand.`,
  );
}
