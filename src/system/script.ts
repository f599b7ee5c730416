/** A shell script as it is passed in a command line, which `ps` shows. */
export function withoutComments(script: string): string {
  return script.replaceAll(/^\s*#.*\n/gm, "");
}
