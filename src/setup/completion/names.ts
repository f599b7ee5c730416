import { type Context, requireSpecFile } from "../../session/locate.ts";
import { specInForce } from "../../session/spec-file.ts";
import { replicasOf } from "../../spec/replicas.ts";
import { homeFolder } from "../../state/paths.ts";
import type { Candidate, NameKind } from "./complete.ts";

/** The names in the spec that the line would use. None where it cannot be read: a prompt is no place for an error. */
export function fleetNames({ env, cwd, file }: Context, kinds: NameKind[]): Candidate[] {
  try {
    // The shell has not expanded the line.
    const typed = file?.replace(/^(["'])(.*)\1$/, "$2").replaceAll(/\\(.)/g, "$1");
    const given = typed?.replace(/^~(?=\/)/, () => homeFolder(env));
    const { allocations, workers } = specInForce(
      requireSpecFile({ env, cwd, file: given }, "use"),
      env,
    ).fleet;
    const named = {
      allocation: allocations,
      worker: workers.flatMap((one) => [one, ...replicasOf(one).slice(1)]),
    };
    return kinds.flatMap((kind) => named[kind].map(({ name }): Candidate => [name, kind]));
  } catch {
    return [];
  }
}
