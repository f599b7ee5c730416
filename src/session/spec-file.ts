import { loadSpec } from "../spec/load.ts";
import type { Fleet } from "../spec/types.ts";
import { readLastGood } from "../state/last-good.ts";
import { stateFolder } from "../state/paths.ts";
import { fleetMadeFrom, isUp, sourceOf } from "../state/source.ts";
import { EXIT, isUserError, UserError } from "../system/errors.ts";
import { type Stamp, stampOf } from "./stamp.ts";

export interface LoadedSpec {
  fleet: Fleet;
  /** The file as it was just before it was read. */
  stamp: Stamp;
  /** Why the file cannot be used. `fleet` is then the last good spec. */
  rejected?: string;
  /** See `LastGood.withheld`. */
  withheld?: string[];
}

/** Reads a spec, and refuses one that would take over, or abandon, a fleet that is up. */
export function readSpec(file: string, env: NodeJS.ProcessEnv, { moved = false } = {}): LoadedSpec {
  const stamp = stampOf(file);
  const fleet = loadSpec(file, env);
  const before = fleetMadeFrom(fleet.file, env);
  if (before !== undefined && before !== fleet.name && isUp(before, env)) {
    throw new UserError(
      `${file}: its fleet has changed from "${before}" to "${fleet.name}", and "${before}" is still up. ` +
        "Change it back, or run `reconcile down` first.",
      EXIT.usage,
    );
  }
  const source = sourceOf(fleet.name, env);
  if (source !== undefined && source !== fleet.file && isUp(fleet.name, env) && !moved) {
    throw new UserError(
      `${file}: the fleet "${fleet.name}" was made from ${source}. Give this file a \`fleet:\` of its own, ` +
        `or run \`reconcile down -f ${source}\` first. If it is the same file in a new place, run \`reconcile --moved\`.`,
      EXIT.usage,
    );
  }
  return { fleet, stamp };
}

/** The file's spec, or else the last good one that it held. */
export function specInForce(file: string, env: NodeJS.ProcessEnv): LoadedSpec {
  const stamp = stampOf(file);
  try {
    return readSpec(file, env);
  } catch (error) {
    const fleet = fleetMadeFrom(file, env);
    const lastGood = fleet === undefined ? undefined : readLastGood(stateFolder(fleet, env));
    if (!isUserError(error) || lastGood?.fleet.file !== file) throw error;
    return { ...lastGood, stamp, rejected: error.message };
  }
}
