/** tmux rewrites, expands or refuses some characters in a name, by version, so those are spelled as in a URL. */
export function sessionName(name: string): string {
  return name.replaceAll(/[^\w-]/gu, (character) =>
    Buffer.from(character).toString("hex").replaceAll(/../g, "%$&"),
  );
}

/** Without both marks, `worker-1` would match `worker-10`. */
export function sessionTarget(name: string): string {
  return `=${sessionName(name)}:`;
}
