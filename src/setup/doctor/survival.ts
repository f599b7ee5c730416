import { existsSync } from "node:fs";
import type { Target } from "../../session/locate.ts";
import type { Job } from "../../slurm/types.ts";
import type { Fleet } from "../../spec/types.ts";
import { liveHolder } from "../../state/lease.ts";
import { downMark } from "../../state/source.ts";
import { ownJobs } from "../service/job.ts";
import { isLingering, killsAtLogout } from "../service/logind.ts";
import { fileOf, serviceHere, servicesOf } from "../service/record.ts";
import { WAYS } from "../service/start.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

const INSTALL = "Run `reconcile service install`";

/** Whether the fleet outlives a logout and a reboot. */
export async function checkSurvival(target: Target, fleet: Fleet, jobs: Job[] | undefined): Promise<Finding> {
  const { env, folder } = target;
  const service = serviceHere(target) ?? servicesOf(target)[0];
  if (service === undefined) {
    if (await killsAtLogout(env)) {
      const message =
        "This host kills your processes when you log out (KillUserProcesses=yes), tmux and the watcher among them.";
      return warning(
        "service",
        message,
        `${INSTALL}, which turns lingering on and runs them outside your login.`,
      );
    }
    const mustLast =
      fleet.workers.some((one) => one.replicas > 0) || fleet.allocations.some((one) => one.mode === "always");
    return mustLast
      ? warning("service", "Nothing brings the fleet back after a reboot of this host.", `${INSTALL}.`)
      : ok("service", "none is installed, and an on-demand fleet needs none");
  }

  const what = WAYS[service.via].describe(service);
  const again = `Run \`reconcile service install --via ${service.via}\` again${service.via === "job" ? "" : `, on ${service.host}`}.`;
  const gone = [...service.programs, fileOf(service, env, "sh")].find((file) => !existsSync(file));
  if (gone) return problem("service", `${what} runs ${gone}, which is gone.`, again);
  if (service.file !== target.file)
    return problem("service", `${what} is for another file, ${service.file}.`, again);
  if (service.via === "systemd" && service.host === serviceHere(target)?.host && !(await isLingering(env)))
    return problem(
      "service",
      `Lingering is off, so ${what} ends with your last login.`,
      "Run `loginctl enable-linger`, or `reconcile service install --via cron`.",
    );
  if (downMark(folder) !== undefined) return ok("service", `${what}, idle while the fleet is down`);
  const isQueued = service.via === "job" && (jobs === undefined || ownJobs(service, jobs).length > 0);
  if (!isQueued && liveHolder(folder)?.role !== "watcher")
    return warning(
      "service",
      `No watcher is live, although ${what} is installed.`,
      "Run `reconcile --watch --detach`.",
    );
  return ok("service", what);
}
