import type { Patience } from "../exec/types.ts";

export interface WaitOptions {
  needs?: string;
  timeout?: string;
}

/** How often the line that shows a wait is drawn. */
const FRAME_MS = 100;

/** `--needs` and `--timeout`, and a progress line for the wait. A caller who need not wait loads none of it. */
export async function patienceOf({ needs, timeout }: WaitOptions): Promise<Patience> {
  const duration = async (flag: string, text: string) =>
    (await import("./duration-option.ts")).durationOption(flag, text);
  return {
    needsMs: needs === undefined ? 0 : await duration("--needs", needs),
    timeout:
      timeout === undefined
        ? undefined
        : { text: timeout, at: Date.now() + (await duration("--timeout", timeout)) },
    async showing(wait) {
      const progress = new (await import("./progress.ts")).Progress();
      let text = "";
      const timer = setInterval(() => progress.show(text), FRAME_MS);
      try {
        return await wait((now) => (text = now));
      } finally {
        clearInterval(timer);
        progress.end();
      }
    },
  };
}
