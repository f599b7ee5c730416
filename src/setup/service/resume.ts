import { hostname } from "node:os";
import type { Target } from "../../session/locate.ts";
import { liveHolder } from "../../state/lease.ts";
import { markUp } from "../../state/source.ts";
import { isUserError, UserError } from "../../system/errors.ts";
import { serviceHere } from "./record.ts";

/**
 * For a command that would leave a detached watcher. Where a service is installed, that starts it, since one in
 * tmux might not outlive the login, or be allowed. Resolves with what to say, or undefined where it did nothing.
 */
export async function resumeService(target: Target): Promise<string | undefined> {
  const service = serviceHere(target);
  // cron's watcher is a detached one anyway.
  if (service?.file !== target.file || service.via === "cron") return undefined;
  const holder = liveHolder(target.folder);
  if (holder?.role === "watcher" && holder.host === hostname()) return undefined;
  if (holder?.role === "watcher" && service.via === "job")
    return `Already watching: pid ${holder.pid} on ${holder.host}.`;
  markUp(target.folder);
  const { startService } = await import("./start.ts");
  return startService(service, target).catch((error: unknown) => {
    if (!isUserError(error)) throw error;
    throw new UserError(
      `${error.message}\nTo go on without the service, run \`reconcile service uninstall\`.`,
    );
  });
}
