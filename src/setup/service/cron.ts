import { hostname } from "node:os";
import { detachWatcher } from "../../session/detach.ts";
import { UserError } from "../../system/errors.ts";
import type { RunResult } from "../../system/run.ts";
import { quote } from "../../tmux/launch-file.ts";
import { askTool, complaintOf } from "../ask.ts";
import { fileOf, type Service } from "./record.ts";
import { keepLine, writeScript } from "./script.ts";
import type { Way } from "./way.ts";

/** A reboot is met at once, unless the home is not mounted yet. A logout that killed tmux is met within this time. */
const EVERY_MINUTES = 5;

/** cron only sees to it that there is a detached watcher, so each host has one however often it looks. */
export const cron: Way = {
  async install(service, { env }) {
    const script = fileOf(service, env, "sh");
    if (/[\\\n]/.test(script)) {
      throw new UserError(
        `A crontab cannot hold the backslash or line break in ${script}. Use --via systemd.`,
      );
    }
    writeScript(service, env, [
      "# Some sites share crontabs between login nodes.",
      `[ "$(uname -n)" = ${quote(service.host)} ] || exit 0`,
      `exec ${keepLine(service)} >${quote(fileOf(service, env, "log"))} 2>&1`,
    ]);
    // cron turns a bare % into a line break.
    const word = quote(script).replaceAll("%", "\\%");
    const lines = ["@reboot", `*/${EVERY_MINUTES} * * * *`].map(
      (when) => `${when} test -e ${word} && /bin/sh ${word} ${markOf(service)}`,
    );
    await replaceLines(service, env, lines);
  },
  async start(_service, target) {
    await detachWatcher(target, "watcher");
  },
  async remove(service, { env }) {
    if (service.host === hostname()) return replaceLines(service, env, []);
    return `Its lines there now start nothing. To tidy up, delete those that end in "${markOf(service)}" with \`crontab -e\` on ${service.host}.`;
  },
  describe: ({ host }) => `a crontab entry on ${host}`,
};

/** Why this user has no crontab here, if they may have none. */
export async function cronObstacle(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const result = await askTool(env, ["crontab", "-l"]);
  return isRead(result) ? undefined : complaintOf("crontab", result);
}

function markOf({ fleet, host }: Service): string {
  return `# reconcile ${fleet} ${host}`;
}

async function replaceLines(service: Service, env: NodeJS.ProcessEnv, ours: string[]): Promise<void> {
  const listing = await askTool(env, ["crontab", "-l"]);
  // To write after a read that failed would wipe the user's own lines.
  if (!isRead(listing))
    throw new UserError(`${complaintOf("crontab -l", listing)}. Your crontab is unchanged.`);
  const before = listing.stdout === "" ? [] : listing.stdout.split("\n");
  const after = [...before.filter((line) => !line.endsWith(markOf(service))), ...ours];
  if (after.join("\n") === before.join("\n")) return;
  const result = await askTool(env, ["crontab", "-"], after.map((line) => `${line}\n`).join(""));
  if (result.outcome !== "ok") throw new UserError(`${complaintOf("crontab", result)}.`);
}

function isRead({ outcome, stderr }: RunResult): boolean {
  return outcome === "ok" || (outcome === "failed" && /no crontab for/i.test(stderr));
}
