import { UserError } from "../system/errors.ts";

/** Carried by a worker and all its children, so that they can be found wherever they have gone. */
export const MARKER = "RECONCILE_LAUNCH";

/** Carried by the fleet's tmux server, so that it can be found without its socket. */
export const SERVER_MARKER = "RECONCILE_TMUX_SOCKET";

/** What a pane inherits and its program must not. With $TMUX, its own tmux calls would reach our server. */
const PANE_VARIABLES = `TMUX TMUX_PANE TERM_PROGRAM TERM_PROGRAM_VERSION SHELL PATH OLDPWD ${SERVER_MARKER}`;

/** Names that sh cannot export: those that are no identifier, and those that bash or dash keeps for itself. */
const UNEXPORTABLE = /\W|^\d|^(?:BASHOPTS|BASH_VERSINFO|SHELLOPTS|E?UID|PPID|OPTIND)$/;

export interface Program {
  argv: readonly string[];
  /** The whole environment. It may hold secrets. */
  env: NodeJS.ProcessEnv;
  cwd: string;
}

/**
 * Shell text that defines `launch`, a function that becomes the program. It reaches the pane in a private
 * file, because tmux's arguments are public, limited in length and interpreted.
 */
export function defineLaunch({ argv, env, cwd }: Program): string {
  const variables = Object.entries(env).flatMap(([name, value]): Variable[] =>
    value === undefined || name === MARKER ? [] : [{ name, value }],
  );
  const plain = variables.filter(({ name }) => !UNEXPORTABLE.test(name));
  const odd = variables.filter(({ name }) => UNEXPORTABLE.test(name));
  return [
    "launch() {",
    `cd -- ${quote(cwd)} || exit 126`,
    `unset ${PANE_VARIABLES}`,
    ...plain.filter(({ name }) => name !== "PWD").map(({ name, value }) => `export ${name}=${quote(value)}`),
    ...odd.map(({ value }, index) => `export ${carrier(index)}=${quote(value)}`),
    `exec ${[...renaming(odd), ...argv].map(quote).join(" ")}`,
    "}\n",
  ].join("\n");
}

/** One word, for sh and for tmux's command files alike. Always quoted: tmux gives `%` and `#` a meaning. */
export function quote(text: string): string {
  if (text.includes("\0")) {
    throw new UserError(
      "A command, folder or variable holds a NUL character, which no program can be given.",
    );
  }
  return `'${text.replaceAll("'", `'"'"'`)}'`;
}

interface Variable {
  name: string;
  value: string;
}

/** Such as `module`, an exported bash function. `env -S` reads each value from a variable, not from argv. */
function renaming(odd: Variable[]): string[] {
  if (odd.length === 0) return [];
  const removals = odd.map((_, index) => `-u ${carrier(index)}`);
  const settings = odd.map(
    ({ name }, index) => `'${name.replaceAll(/['\\]/g, "\\$&")}'=\${${carrier(index)}}`,
  );
  return ["/usr/bin/env", "-S", [...removals, "--", ...settings].join(" ")];
}

function carrier(index: number): string {
  return `RECONCILE_VALUE_${index}`;
}
