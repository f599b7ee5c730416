import { screenOf } from "../view/screen.ts";
import { paragraph } from "../view/text.ts";
import { warn } from "./say.ts";

/** Prints each notice to stderr, wrapped for the terminal. They may quote other programs. */
export function tell(env: NodeJS.ProcessEnv, ...notices: string[]): void {
  const { width } = screenOf(env, process.stderr);
  for (const notice of notices) warn(paragraph("", notice, width).join("\n"));
}
