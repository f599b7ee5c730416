import { EXIT, UserError } from "../system/errors.ts";

/** Longer text is not one value but a paste gone wrong, and may hold anything. */
const MAX_QUOTED = 80;

export function refuse(message: string): never {
  throw new UserError(message, EXIT.usage);
}

/** The user's text for an error, cut where an assignment's value or a URL's credentials could begin. */
export function quote(text: string): string {
  const secretAt = text.search(/(?<==|:\/\/)|(?<=:)[^:]*@/);
  const end = Math.min(secretAt < 0 ? text.length : secretAt, MAX_QUOTED);
  return JSON.stringify(end < text.length ? `${text.slice(0, end)}…` : text);
}
