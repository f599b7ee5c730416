import { parseDuration } from "../spec/duration.ts";
import { EXIT, messageOf, UserError } from "../system/errors.ts";

/** Milliseconds, from what was typed after `flag`. */
export function durationOption(flag: string, text: string): number {
  try {
    return parseDuration(text);
  } catch (error) {
    throw new UserError(`${flag}: ${messageOf(error)}`, EXIT.usage);
  }
}
