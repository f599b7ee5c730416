import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { readIfPresent } from "../../src/system/files.ts";
import type { TestFleet } from "./fleet.ts";

export interface Site {
  /** Whether the user has a systemd. */
  systemd?: boolean;
  lingering?: "allowed" | "refused";
  cron?: boolean;
  killsAtLogout?: boolean;
}

/** Puts stand-ins for systemctl, loginctl and crontab first on PATH, so that no test touches this machine's. */
export function serviceDoubles(fleet: TestFleet, site: Site = {}) {
  const file = (name: string) => join(fleet.root, name);
  const shim = (name: string, script: string) =>
    fleet.shim(name, `echo ${name} "$@" >>${file("service-calls")}\n${script}`);
  const refuse = (words: string) => `echo '${words}' >&2; exit 1`;
  const systemctl = `exec ${process.execPath} ${resolve("test/support/systemctl-double.cjs")} ${fleet.root} "$@"`;
  shim("systemctl", site.systemd ? systemctl : refuse("Failed to connect to bus: No medium found"));
  shim(
    "loginctl",
    `case "$*" in
      *enable-linger) ${site.lingering === "refused" ? refuse("Could not enable linger: Access denied") : `touch ${file("linger")}`} ;;
      show-user*) [ -e ${file("linger")} ] && echo Linger=yes || echo Linger=no ;;
      show-session*) echo KillUserProcesses=${site.killsAtLogout ? "yes" : "no"} ;;
    esac`,
  );
  shim(
    "crontab",
    site.cron
      ? `[ "$1" = -l ] || exec cat >${file("crontab")}; cat ${file("crontab")} 2>/dev/null || { ${refuse("no crontab for you")}; }`
      : refuse("You are not allowed to use this program (crontab)"),
  );
  const crontab = () => readFileSync(file("crontab"), "utf8");
  return {
    calls: () => (readIfPresent(file("service-calls")) ?? "").split("\n").slice(0, -1),
    crontab,
    setCrontab: (text: string) => writeFileSync(file("crontab"), text),
    /** Runs lines as cron does: under sh, with next to no environment, and cut at the first bare %. */
    runCron: (when: string, text = crontab()) => {
      const lines = text.split("\n").filter((line) => line.startsWith(when));
      const commands = lines.map(
        (line) =>
          line
            .slice(when.length)
            .split(/(?<!\\)%/)[0]
            ?.replaceAll("\\%", "%") ?? "",
      );
      return Promise.all(
        commands.map((command) =>
          fleet.exec("env", ["-i", `HOME=${fleet.home}`, "PATH=/usr/bin:/bin", "/bin/sh", "-c", command]),
        ),
      );
    },
    /** The main process of the unit that was last started. */
    unitPid: () => Number(readIfPresent(file("unit-pid"))),
  };
}
