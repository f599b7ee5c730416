import { join } from "node:path";
import { SECOND } from "../system/clock.ts";
import { readStat } from "../system/proc.ts";
import { signalProcess } from "../system/signal.ts";
import { quote } from "../tmux/launch-file.ts";
import { assignments, installScript } from "./script-files.ts";
import pulseScript from "./scripts/pulse.sh?raw";
import survey from "./scripts/survey.awk?raw";
import type { Site } from "./site.ts";

export const PULSE_SESSION = "pulse";

/** The process name that the script takes once it can be poked. */
const PULSE_NAME = "reconcile-pulse";

/** The tmux command that opens the pulse. It fails, harmlessly, where there is one. */
export function preparePulse(site: Site, run: string): string[] {
  const variables = assignments({
    run,
    home: join(site.hostsFolder, site.hostname),
    tmux: site.server.program(),
    socket: site.socket,
    beat: String(site.beatMs / SECOND),
  });
  const script = installScript(run, "pulse.sh", `${variables}\nsurvey=${quote(survey)}\n${pulseScript}`);
  return ["new-session", "-d", "-s", PULSE_SESSION, "/bin/sh", script];
}

export function isPulse(pid: number | undefined): pid is number {
  return pid !== undefined && readStat(pid)?.name === PULSE_NAME;
}

/** Has it look now, and not at its next beat. */
export function poke(pid: number | undefined): void {
  if (isPulse(pid)) signalProcess(pid, "SIGUSR1");
}
