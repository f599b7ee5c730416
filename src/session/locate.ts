import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { defaultSpecFile, stateFolder } from "../state/paths.ts";
import { fleetMadeFrom, isUp, lastApplied } from "../state/source.ts";
import { EXIT, UserError } from "../system/errors.ts";
import { unlessAbsent } from "../system/files.ts";
import type { LoadedSpec } from "./spec-file.ts";

/** Where and how a command was run. */
export interface Context {
  env: NodeJS.ProcessEnv;
  cwd: string;
  /** `-f`. */
  file?: string;
}

/** The fleet that a command speaks of. */
export interface Target {
  env: NodeJS.ProcessEnv;
  file: string;
  fleet: string;
  /** Its state folder. */
  folder: string;
  /** Set where the file had to be read to get this far. */
  spec?: LoadedSpec;
}

/**
 * The spec file, or undefined where there is none. A command that applies a spec prefers the one in this folder.
 * The others prefer the one last applied, so that a cloned repository's own file cannot capture `exec`.
 */
export function findSpecFile({ env, cwd, file }: Context, purpose: "apply" | "use"): string | undefined {
  const given = file ?? (env.RECONCILE_FILE || undefined);
  if (given !== undefined) return realPath(resolve(cwd, given));
  const local = ifPresent(resolve(cwd, "reconcile.yaml"));
  const applied = lastApplied(env);
  // A fleet outlives its file, so a missing file is still the one meant, until the fleet is down.
  const remembered = applied && (ifPresent(applied) ?? (liveFleetOf(applied, env) && applied));
  return (purpose === "apply" ? local || remembered : remembered || local) || ifPresent(defaultSpecFile(env));
}

export function requireSpecFile(context: Context, purpose: "apply" | "use"): string {
  const file = findSpecFile(context, purpose);
  if (file !== undefined) return file;
  throw new UserError(
    `There is no spec: no -f FILE, $RECONCILE_FILE, ./reconcile.yaml or ${defaultSpecFile(context.env)}. ` +
      "`reconcile init` writes one.",
    EXIT.usage,
  );
}

/** For commands that use a fleet. One that is up is found without reading its spec. */
export async function locate(context: Context): Promise<Target> {
  const { env } = context;
  const file = requireSpecFile(context, "use");
  const fleet = liveFleetOf(file, env);
  if (fleet !== undefined) return { env, file, fleet, folder: stateFolder(fleet, env) };
  const { specInForce } = await import("./spec-file.ts");
  return targetOf(specInForce(file, env), env);
}

/** The spec that is in force for a target. */
export async function specOf(target: Target): Promise<LoadedSpec> {
  return target.spec ?? (await import("./spec-file.ts")).specInForce(target.file, target.env);
}

export function targetOf(spec: LoadedSpec, env: NodeJS.ProcessEnv): Target {
  const { name, file } = spec.fleet;
  return { env, file, fleet: name, folder: stateFolder(name, env), spec };
}

function liveFleetOf(file: string, env: NodeJS.ProcessEnv): string | undefined {
  const fleet = fleetMadeFrom(file, env);
  return fleet !== undefined && isUp(fleet, env) ? fleet : undefined;
}

function realPath(file: string): string {
  return unlessAbsent(() => realpathSync.native(file)) ?? file;
}

function ifPresent(file: string): string | undefined {
  return existsSync(file) ? realPath(file) : undefined;
}
