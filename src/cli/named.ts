import { specOf, type Target } from "../session/locate.ts";
import { EXIT, UserError } from "../system/errors.ts";

/** The name that was typed. Left out, it is the fleet's one allocation, or else its one worker. */
export async function nameOrOnly(target: Target, typed: string | undefined): Promise<string> {
  if (typed !== undefined) return typed;
  const { allocations, workers } = (await specOf(target)).fleet;
  const [only, ...others] = allocations.length > 0 ? allocations : workers;
  if (only && others.length === 0) return only.name;
  const names = [...allocations, ...workers].map(({ name }) => name);
  throw new UserError(
    `Say which: ${names.slice(0, 12).join(", ")}${names.length > 12 ? ", …" : "."}`,
    EXIT.usage,
  );
}
