import prettyMs from "pretty-ms";
import { MINUTE, systemClock } from "../system/clock.ts";
import { EXIT, UserError } from "../system/errors.ts";
import { stamp } from "../view/time.ts";
import type { Patience } from "./types.ts";

/**
 * Shows what a wait is for, and gives it up at the caller's timeout. The wait itself is not cancelled: the
 * command ends soon after.
 */
export function patiently<T>(
  { showing, timeout }: Patience,
  wait: (say: (text: string) => void) => Promise<T>,
): Promise<T> {
  return showing(async (show) => {
    let last = "Slurm has not answered yet.";
    let cancel = () => {};
    const overdue = new Promise<never>((_, reject) => {
      const giveUp = () => reject(new UserError(`No job after ${timeout?.text}. ${last}`));
      if (timeout) cancel = systemClock.after(timeout.at - Date.now(), giveUp);
    });
    return Promise.race([wait((text) => show((last = text))), overdue]).finally(cancel);
  });
}

export function checkNeeds({ needsMs }: Patience, timeMs: number): void {
  if (needsMs <= timeMs) return;
  const message = `--needs: a job lasts no longer than its time, ${prettyMs(timeMs)}. Ask for less, or raise that.`;
  throw new UserError(message, EXIT.usage);
}

/** Slurm's forecast, as a sentence to append. It is a time and not a countdown, since each change prints a line. */
export function expectedStart(startsAt: number | undefined, now = Date.now()): string {
  if (startsAt === undefined || startsAt < now + MINUTE) return "";
  return ` Slurm expects a start at ${stamp(startsAt).slice(0, -3)}.`;
}
