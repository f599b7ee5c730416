export interface PlainExec {
  file?: string;
  allocation?: string;
  words: string[];
}

/** Reads `[-f FILE] exec [-f FILE] [-a NAME] -- CMD…`. Every other form is left to commander. */
export function readPlainExec(args: readonly string[]): PlainExec | undefined {
  const found: Omit<PlainExec, "words"> = {};
  let named = false;
  for (let at = 0; at < args.length; at++) {
    const word = args[at];
    if (word === "--") return named ? { ...found, words: args.slice(at + 1) } : undefined;
    if (word === "exec" && !named) named = true;
    else if (word === "-f" && found.file === undefined) found.file = args[++at];
    else if (word === "-a" && named) found.allocation = args[++at];
    else return undefined;
  }
  return undefined;
}
