const endings: (() => Promise<void>)[] = [];

/** Books the end of something that a part has started. */
export function later(end: () => Promise<void>): void {
  endings.push(end);
}

/** Ends all of it, the newest first. */
export async function tidyUp(): Promise<void> {
  for (let end = endings.at(-1); end; end = endings.at(-1)) {
    await end();
    if (endings.at(-1) === end) endings.pop();
  }
}
