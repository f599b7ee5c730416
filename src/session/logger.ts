import { styleText } from "node:util";
import { type DestinationStream, type Logger, pino } from "pino";
import { appendBounded, watcherLogFiles } from "../state/history.ts";

interface Line {
  level: string;
  time: string;
  name?: string;
  msg: string;
}

/**
 * Logs to stderr: readable on a terminal, JSON otherwise. `folder` adds the bounded log file of a watcher that
 * nobody is looking at.
 */
export function createLogger(env: NodeJS.ProcessEnv, folder?: string): Logger {
  const { stderr } = process;
  // A terminal that was closed, or a reader that has gone, must not end the watcher.
  stderr.on("error", () => {});
  const destination: DestinationStream = {
    write(json) {
      if (folder !== undefined) appendBounded(watcherLogFiles(folder), json);
      if (stderr.isTTY) stderr.write(readable(JSON.parse(json) as Line, stderr.hasColors(env)));
      else if (folder === undefined) stderr.write(json);
    },
  };
  const options = {
    level: env.RECONCILE_DEBUG ? "debug" : "info",
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
  };
  return pino(options, destination);
}

function readable({ level, time, name, msg }: Line, colour: boolean): string {
  const paint = (style: Parameters<typeof styleText>[0], text: string) =>
    colour ? styleText(style, text) : text;
  const clock = paint("dim", new Date(time).toTimeString().slice(0, 8));
  const text = level === "warn" || level === "error" ? paint("yellow", msg) : msg;
  // A progress line may be on the screen.
  return `\r\x1b[K${clock} ${name ? `${paint("bold", name)}  ` : ""}${text}\n`;
}
