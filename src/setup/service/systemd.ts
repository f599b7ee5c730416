import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { supervisedArgv } from "../../session/detach.ts";
import { xdg } from "../../state/paths.ts";
import { UserError } from "../../system/errors.ts";
import { askTool, complaintOf } from "../ask.ts";
import { fileOf, type Service } from "./record.ts";
import { commandLine, writeScript } from "./script.ts";
import type { Way } from "./way.ts";

export const systemd: Way = {
  async install(service, { env }) {
    writeScript(service, env, [`exec ${commandLine(supervisedArgv(service.file))}`]);
    const folder = await unitFolder(env);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, unitName(service)), unitText(service, env));
    await systemctl(env, "daemon-reload");
    await systemctl(env, "enable", unitName(service));
  },
  start: (service, { env }) => systemctl(env, "start", unitName(service)),
  async remove(service, { env }) {
    const unit = unitName(service);
    const here = service.host === hostname();
    // It fails for a unit that was deleted by hand, and the files go either way.
    if (here) await askTool(env, ["systemctl", "--user", "--no-block", "disable", "--now", unit]);
    const folder = await unitFolder(env);
    for (const file of [unit, `default.target.wants/${unit}`]) rmSync(join(folder, file), { force: true });
    if (here) await askTool(env, ["systemctl", "--user", "daemon-reload"]);
  },
  describe: (service) => `the systemd user unit ${unitName(service)}`,
};

/** Why this user has no systemd here, if they have none. */
export async function systemdObstacle(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const result = await askTool(env, ["systemctl", "--user", "show-environment"]);
  return result.outcome === "ok" ? undefined : complaintOf("systemctl --user", result);
}

function unitName({ fleet, host }: Service): string {
  return `reconcile-${fleet}.${host.replaceAll(/[^\w.-]/g, "_")}.service`;
}

function unitText(service: Service, env: NodeJS.ProcessEnv): string {
  return `# Written by \`reconcile service install\`.
[Unit]
Description=Watcher of the reconcile fleet ${service.fleet}
# Every login node that shares this home reads this file.
ConditionHost=${service.host}
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/sh ${unitWord(fileOf(service, env, "sh"))}
# The workers' tmux server may be in this unit's cgroup, and must outlive it.
KillMode=process
# It exits 0 when the fleet is down, and 2 when it has no spec or script to go by.
Restart=on-failure
RestartPreventExitStatus=2 127
RestartSec=3

[Install]
WantedBy=default.target
`;
}

/** systemd expands % and $ inside quotes too, and takes C's escapes. */
function unitWord(text: string): string {
  return `"${text.replaceAll(/["\\]/g, "\\$&").replaceAll(/[%$]/g, "$&$&").replaceAll("\n", "\\n")}"`;
}

/** Where the user's systemd looks, which goes by its own environment and not by the shell's. */
async function unitFolder(env: NodeJS.ProcessEnv): Promise<string> {
  const { stdout } = await askTool(env, ["systemctl", "--user", "show-environment"]);
  const XDG_CONFIG_HOME = /^XDG_CONFIG_HOME=(.*)$/m.exec(stdout)?.[1];
  return join(xdg({ HOME: env.HOME, XDG_CONFIG_HOME }, "XDG_CONFIG_HOME", ".config"), "systemd/user");
}

async function systemctl(env: NodeJS.ProcessEnv, ...args: string[]): Promise<void> {
  const result = await askTool(env, ["systemctl", "--user", ...args]);
  if (result.outcome !== "ok")
    throw new UserError(`${complaintOf(`systemctl --user ${args.join(" ")}`, result)}.`);
}
