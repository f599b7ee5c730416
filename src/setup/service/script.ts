import { renameSync } from "node:fs";
import { writeDraft } from "../../state/json.ts";
import { quote } from "../../tmux/launch-file.ts";
import { fileOf, type Service } from "./record.ts";

/** What a watcher needs to find the same tools, cluster, state and tmux server as the user's shell. */
const CARRIED = new RegExp(
  `^(${[
    "PATH|LD_LIBRARY_PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_ALL|LC_CTYPE|TZ",
    "XDG_(STATE|DATA|CONFIG|CACHE)_HOME|TMUX_TMPDIR|CURSOR_WORKER_DIR_ROOT|CURSOR_CONFIG_DIR",
    "SLURM_CONF|SLURM_CONF_SERVER|(SALLOC|SBATCH)_(ACCOUNT|PARTITION|QOS)",
    "(HTTPS?|NO)_PROXY|(https?|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS",
  ].join("|")})$`,
);

/** All that a service gets of the user's environment. A proxy's URL may hold a password. */
export function carriedEnvironment(env: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value !== undefined && CARRIED.test(name) && !(/proxy/i.test(name) && value.includes("@"))
        ? [[name, value]]
        : [],
    ),
  );
}

/** Paths and variables go in a script, since units, crontabs and batch files each give other characters a meaning. */
export function writeScript(service: Service, env: NodeJS.ProcessEnv, body: string[]): void {
  const lines = [
    "#!/bin/sh",
    "# Written by `reconcile service install`. Run that again to change it.",
    ...Object.entries(carriedEnvironment(env)).map(([name, value]) => `export ${name}=${quote(value)}`),
    "cd /",
    ...body,
  ];
  const file = fileOf(service, env, "sh");
  renameSync(writeDraft(file, `${lines.join("\n")}\n`), file);
}

export function commandLine(argv: string[]): string {
  return argv.map(quote).join(" ");
}

/** The hidden command that sees to it that the service has a watcher, unless the fleet is down. */
export function keepLine({ programs, file }: Service): string {
  return commandLine([...programs, "service", "keep", `--file=${file}`]);
}
