/** Data goes to stdout. A reader that has had enough, such as `head`, ends the command quietly. */
export function print(text: string): void {
  write(process.stdout, text);
}

/** Progress, notices and errors go to stderr. */
export function warn(text: string): void {
  write(process.stderr, text);
}

/** Resolves once all that was printed has been taken, so that exiting cuts nothing off. */
export async function flushOutput(): Promise<void> {
  for (const stream of used) await new Promise((resolve) => stream.write("", resolve));
}

const used = new Set<NodeJS.WriteStream>();

function write(stream: NodeJS.WriteStream, text: string): void {
  if (!used.has(stream)) stream.on("error", () => stream === process.stdout && process.exit());
  used.add(stream);
  stream.write(`${text}\n`);
}
