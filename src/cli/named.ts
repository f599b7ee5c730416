import { specOf, type Target } from "../session/locate.ts";
import { EXIT, UserError } from "../system/errors.ts";

/** More names than this are no help on one line. */
const MOST_LISTED = 12;

/** The name that was typed. Left out, it is the fleet's one allocation, or else its one worker. */
export async function nameOrOnly(target: Target, typed: string | undefined): Promise<string> {
  if (typed !== undefined) return typed;
  const { allocations, workers } = (await specOf(target)).fleet;
  const [only, ...others] = allocations.length > 0 ? allocations : workers;
  if (only && others.length === 0) return only.name;
  const names = [...allocations, ...workers].map(({ name }) => name);
  throw sayWhich(names, "The fleet is empty.");
}

/** The error for a name that was left out and cannot be guessed. */
export function sayWhich(names: string[], ifNone: string): UserError {
  const choices = `${names.slice(0, MOST_LISTED).join(", ")}${names.length > MOST_LISTED ? ", …" : "."}`;
  return new UserError(names.length > 0 ? `Say which: ${choices}` : ifNone, EXIT.usage);
}
