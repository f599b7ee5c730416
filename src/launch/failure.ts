import { stripVTControlCharacters } from "node:util";
import type { RunResult } from "../system/run.ts";
import { withoutSecrets } from "./secrets.ts";

/** Room for a cause and its hint, within a few lines of status. */
const LONGEST_CAUSE = 300;
const LAST_LINES = 3;

/** Why a program that was run with `env` failed, on one line, in its own words where it had any. */
export function causeOf({ outcome, exitCode, stdout, stderr }: RunResult, env: NodeJS.ProcessEnv): string {
  if (outcome === "missing") return "it could not be run";
  if (outcome === "killed") return "it was killed, or took too long";
  const lines = withoutSecrets(stripVTControlCharacters(stderr.trim() || stdout), env)
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
  // git follows the cause with lines of general advice.
  const fatal = lines.findIndex((line) => /^(fatal|error):/.test(line));
  const said = (fatal === -1 ? lines : lines.slice(0, fatal + 1)).slice(-LAST_LINES).join(" ");
  return said.slice(-LONGEST_CAUSE).replace(/[.:]$/, "") || `it exited with ${exitCode}`;
}
