import { hostname } from "node:os";
import { detachWatcher, supervisedArgv, WATCHER_SESSIONS } from "../../session/detach.ts";
import { specOf, type Target } from "../../session/locate.ts";
import { liveHolder } from "../../state/lease.ts";
import { downMark, recordAppliedIfFirst } from "../../state/source.ts";
import { EXIT, UserError } from "../../system/errors.ts";
import { sessionTarget } from "../../tmux/names.ts";
import { fleetServer, killSession } from "../../tmux/server.ts";
import { cronObstacle } from "./cron.ts";
import { type JobOptions, jobRequest } from "./job-request.ts";
import { enableLingering } from "./logind.ts";
import { forgetService, type Service, saveService, serviceHere, type Via } from "./record.ts";
import { awaitWatcher, startService, WAYS } from "./start.ts";
import { systemdObstacle } from "./systemd.ts";

export interface InstallOptions extends JobOptions {
  via?: Via;
}

const JOB_ONLY = ["partition", "account", "qos", "cpus", "memory", "time"] as const;

export async function installService(
  target: Target,
  options: InstallOptions,
  say: (text: string) => void,
): Promise<void> {
  const { env, fleet, file, folder } = target;
  const stray = JOB_ONLY.find((name) => options[name] !== undefined);
  if (stray && options.via !== "job") throw new UserError(`--${stray} goes with --via job.`, EXIT.usage);
  const { workers } = (await specOf(target)).fleet;
  const via = await chooseWay(env, options.via, say);
  const sbatchArgs = via === "job" ? await jobRequest(options, env) : undefined;
  const service: Service = {
    via,
    fleet,
    file,
    host: hostname(),
    programs: supervisedArgv(file).slice(0, 2),
    sbatchArgs,
  };

  const before = serviceHere(target);
  const wasWatched = liveHolder(folder)?.role === "watcher";
  await WAYS[via].install(service, target).catch(async (error: unknown) => {
    if (before?.via !== via) await removeService(service, target).catch(() => forgetService(service, env));
    throw error;
  });
  saveService(service, env);
  if (before && before.via !== via) await removeService(before, target);
  recordAppliedIfFirst(file, env);
  say(`Installed ${WAYS[via].describe(service)}, for ${file}.`);
  if (sbatchArgs)
    say(`It asks for ${sbatchArgs.join(" ")}. Workers restart whenever one such job makes way for the next.`);
  if (env.CURSOR_API_KEY && workers.some((one) => one.cursor && !one.cursor.authTokenFile && !one.envFile))
    say("The service does not get this shell's CURSOR_API_KEY. Put it in the workers' envFile.");

  if (downMark(folder) !== undefined)
    return say("The fleet is down, and stays so until `reconcile --watch --detach`.");
  if (before?.via === via && wasWatched)
    return say("The watcher that is live goes on. The next one starts with these settings.");
  // The watcher of a unit or job that was just removed is on its way out.
  if (before && before.via !== via && before.via !== "cron" && wasWatched)
    await awaitWatcher(
      target,
      (one) => one === undefined || (before.via === "systemd" && one.host !== hostname()),
    );
  const closed = via !== "cron" && (await closeDetached(target));
  try {
    say(await startService(service, target));
  } catch (error) {
    if (closed) await detachWatcher(target, "watcher");
    throw error;
  }
}

export async function removeService(service: Service, target: Target): Promise<string | void> {
  const notice = await WAYS[service.via].remove(service, target);
  forgetService(service, target.env);
  return notice;
}

/** A job is never chosen unasked: it may be billed, and counts against the user's limits. */
async function chooseWay(
  env: NodeJS.ProcessEnv,
  asked: Via | undefined,
  say: (text: string) => void,
): Promise<Via> {
  if (asked === "job") return asked;
  const obstacles: string[] = [];
  if (asked !== "cron") {
    const obstacle = await systemdObstacle(env);
    if (obstacle === undefined && (await enableLingering(env))) return "systemd";
    obstacles.push(
      obstacle ?? "`loginctl enable-linger` was refused, so a unit would end with your last login",
    );
  }
  if (asked !== "systemd") {
    const obstacle = await cronObstacle(env);
    if (obstacle === undefined && obstacles.length > 0) say(`Using cron, since ${obstacles[0]}.`);
    if (obstacle === undefined) return "cron";
    obstacles.push(obstacle);
  }
  const others = { systemd: "`--via cron`, or ", cron: "`--via systemd`, or ", none: "" }[asked ?? "none"];
  throw new UserError(
    `Nothing was installed: ${obstacles.join("; ")}. Use ${others}\`--via job\`, which runs the watcher in a Slurm job.`,
  );
}

/** Ends this host's watcher in tmux, which the service's would otherwise leave in charge. Its workers run on. */
async function closeDetached(target: Target): Promise<boolean> {
  const server = fleetServer(target.fleet, target.env);
  const session = sessionTarget(WATCHER_SESSIONS.watcher);
  if ((await server.ask(["has-session", "-t", session]))?.outcome !== "ok") return false;
  await killSession(server, session);
  await awaitWatcher(target, (one) => one?.host !== hostname());
  return true;
}
