import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "../tmux/launch-file.ts";
import { sessionName, sessionTarget } from "../tmux/names.ts";
import { makeRunFolder } from "../tmux/paths.ts";
import { tmuxFailure } from "../tmux/server.ts";
import { logFiles } from "./log-files.ts";
import { preparePulse } from "./pulse.ts";
import { assignments, installScript, makeFifos } from "./script-files.ts";
import logScript from "./scripts/log.sh?raw";
import paneScript from "./scripts/pane.sh?raw";
import redactScript from "./scripts/redact.pl?raw";
import reportScript from "./scripts/report.sh?raw";
import type { Site } from "./site.ts";
import { formatTag, TAG_OPTION, type Tag } from "./tag.ts";

export interface Opening {
  tag: Tag;
  session: string;
  /** The text that defines `launch`. */
  program: string;
  secrets: string[];
}

/**
 * Opens any number of panes with one mkfifo and one tmux call. Each can fail alone, so only a look tells
 * which are open. Throws what tmux said, if it said anything.
 */
export async function openPanes(site: Site, openings: Opening[]): Promise<void> {
  const run = makeRunFolder(site.fleet, site.env);
  installScript(run, "log.sh", reportScript + logScript);
  if (openings.some(({ secrets }) => secrets.length > 0)) installScript(run, "redact.pl", redactScript);
  const panes = openings.map((opening) => preparePane(site, run, opening));
  // No worker waits for another's logger. tmux reads no pane until it has run the whole file, so no byte is lost.
  const lines = [
    ...panes.map(({ open }) => open),
    ...panes.map(({ log }) => log),
    lineOf(preparePulse(site, run)),
  ];
  const commands = join(run, `${openings[0]?.tag.launch}.tmux`);
  try {
    await makeFifos(openings.map(({ tag }) => filesOf(run, tag).gate));
    writeFileSync(commands, `${lines.join("\n")}\n`);
    const result = await site.server.startAndAsk(["source-file", commands.replaceAll(/[*?[\\]/g, "\\$&")]);
    if (result.outcome !== "ok") throw tmuxFailure("open its pane", result);
  } finally {
    rmSync(commands, { force: true });
  }
}

/** Removes what a pane no longer needs, or everything if it did not open. Its logger removes the secrets. */
export function tidyUp(run: string, tag: Tag, opened: boolean): void {
  const { launch, gate, secrets } = filesOf(run, tag);
  for (const file of opened ? [launch, gate] : [launch, gate, secrets]) rmSync(file, { force: true });
}

/** Writes a pane's files, and gives the two lines for tmux. */
function preparePane(site: Site, run: string, { tag, session, program, secrets }: Opening) {
  const files = filesOf(run, tag);
  const replica = sessionName(tag.replica);
  const marker = [site.scope, replica, tag.launch].join("/");
  const variables = assignments({ run, replica, marker, gate: files.gate });
  writeFileSync(files.launch, `${program}${variables}\n${reportScript}${paneScript}`, { mode: 0o600 });
  if (secrets.length > 0) writeFileSync(files.secrets, `${secrets.join("\n")}\n`, { mode: 0o600 });

  const [, log] = logFiles(site.fleet, tag.replica, site.env);
  const settings = assignments({ run, replica, log, secrets: secrets.length > 0 ? files.secrets : "" });
  // tmux reads this as a format, and as a date.
  const logger = `${settings}; . "$run/log.sh"`.replaceAll(/[#%]/g, "$&$&");
  const target = sessionTarget(session);
  // Only this launch's window has this name, so a session that was there before is left alone.
  const window = `${target}=${tag.launch}`;
  return {
    open: lineOf(
      ["new-session", "-d", "-s", sessionName(session), "-n", tag.launch, "/bin/sh", files.launch],
      ["set-option", "-F", "-t", target, TAG_OPTION, formatTag(tag, "#{pane_pid}")],
    ),
    log: lineOf(["pipe-pane", "-t", window, logger], ["rename-window", "-t", window, "worker"]),
  };
}

/** A command that fails ends its line, but not the file. */
function lineOf(...commands: string[][]): string {
  return commands.map((command) => command.map(quote).join(" ")).join(" ; ");
}

function filesOf(run: string, { launch }: Tag) {
  const stem = join(run, launch);
  return { launch: `${stem}.launch`, gate: `${stem}.gate`, secrets: `${stem}.secrets` };
}
