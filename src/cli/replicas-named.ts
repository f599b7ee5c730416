import { suggest } from "../spec/suggest.ts";
import { isReplicaNamed } from "../status/verdicts.ts";
import { EXIT, UserError } from "../system/errors.ts";

export interface Names<Replica> {
  allocations: { name: string }[];
  workers: Replica[];
}

/** The replicas that a name means, for commands that only workers have an answer to. Never empty. */
export function replicasNamed<Replica extends { name: string; worker: string }>(
  { allocations, workers }: Names<Replica>,
  name: string,
): [Replica, ...Replica[]] {
  const [first, ...others] = workers.filter((one) => isReplicaNamed(one, name));
  if (first) return [first, ...others];
  if (allocations.some((one) => one.name === name)) {
    throw new UserError(
      `"${name}" is an allocation, and has no output or terminal of its own. ` +
        `\`reconcile events ${name}\` gives its history, and \`reconcile exec\` runs a command in it.`,
      EXIT.usage,
    );
  }
  const names = workers.map((one) => one.name);
  const remedy = names.length > 0 ? suggest(name, names) : "The fleet has no workers.";
  throw new UserError(`There is no worker "${name}". ${remedy}`, EXIT.usage);
}
