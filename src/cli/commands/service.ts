import { locate } from "../../session/locate.ts";
import { type InstallOptions, installService, removeService } from "../../setup/service/install.ts";
import { servesHere, serviceHere, servicesOf } from "../../setup/service/record.ts";
import { awaitWatcher, WAYS } from "../../setup/service/start.ts";
import { downMark } from "../../state/source.ts";
import type { Run } from "../define.ts";
import { tell } from "../tell.ts";

export const install: Run<InstallOptions> = async (context, options) =>
  installService(await locate(context), options, (text) => tell(context.env, text));

export const uninstall: Run<{ here?: boolean }> = async (context, { here }) => {
  const target = await locate(context);
  const { env } = target;
  const services = servicesOf(target).filter((one) => !here || servesHere(one));
  if (services.length === 0)
    return tell(env, `The fleet "${target.fleet}" has no service${here ? " on this host" : ""}.`);
  for (const service of services) {
    const notice = await removeService(service, target);
    tell(env, `Removed ${WAYS[service.via].describe(service)}.${notice ? ` ${notice}` : ""}`);
  }
  if (downMark(target.folder) !== undefined) return;
  const ended = services.filter((one) => one.via !== "cron" && servesHere(one));
  const watcher = await awaitWatcher(
    target,
    (one) => !one || !ended.some(({ via, host }) => via === "job" || host === one.host),
  );
  tell(
    env,
    watcher
      ? `The watcher (pid ${watcher.pid} on ${watcher.host}) goes on until \`reconcile down\` or a reboot.`
      : "No watcher is live now. `reconcile --watch --detach` starts one; `reconcile down` ends the fleet.",
  );
};

/** What cron runs, and a job that is near its end. */
export const keep: Run = async (context) => {
  const target = await locate(context);
  const service = serviceHere(target);
  if (service && downMark(target.folder) === undefined) await WAYS[service.via].start(service, target);
};
