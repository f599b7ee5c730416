import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listIfPresent, readIfPresent } from "../system/files.ts";
import { makePrivateFolder, readJson, writeJson } from "./json.ts";
import { liveHolder } from "./lease.ts";
import { stateFolder, stateRoot } from "./paths.ts";

/** Which spec file a fleet was made from. */
interface Source {
  version: 1;
  file: string;
}

const SOURCE = "source.json";

/** A fleet's name holds no dot, so this is no fleet's folder. */
const LAST_APPLIED = "last-applied.json";

export function sourceOf(fleet: string, env: NodeJS.ProcessEnv): string | undefined {
  return readJson<Source>(join(stateFolder(fleet, env), SOURCE))?.file;
}

/** The fleet that was made from this file. It needs no YAML, which keeps `exec` and `status` quick. */
export function fleetMadeFrom(file: string, env: NodeJS.ProcessEnv): string | undefined {
  return listIfPresent(stateRoot(env)).find((fleet) => sourceOf(fleet, env) === file);
}

export function recordSource(fleet: string, file: string, env: NodeJS.ProcessEnv): void {
  const before = fleetMadeFrom(file, env);
  if (before === fleet) return;
  if (before !== undefined) rmSync(join(stateFolder(before, env), SOURCE), { force: true });
  writeJson(join(stateFolder(fleet, env), SOURCE), { version: 1, file } satisfies Source);
}

export function lastApplied(env: NodeJS.ProcessEnv): string | undefined {
  return readJson<Source>(join(stateRoot(env), LAST_APPLIED))?.file;
}

export function recordApplied(file: string, env: NodeJS.ProcessEnv): void {
  if (lastApplied(env) !== file)
    writeJson(join(stateRoot(env), LAST_APPLIED), { version: 1, file } satisfies Source);
}

/** A fleet that some other command brings up is the one meant from then on, unless another already is. */
export function recordAppliedIfFirst(file: string, env: NodeJS.ProcessEnv): void {
  if (lastApplied(env) === undefined) recordApplied(file, env);
}

/** Set by `down`, so that no service or standby brings the fleet back. It differs for each `down`. */
export function downMark(folder: string): string | undefined {
  return readIfPresent(join(folder, "down"));
}

export function markDown(folder: string): void {
  makePrivateFolder(folder);
  writeFileSync(join(folder, "down"), `${new Date().toISOString()}\n`);
}

export function markUp(folder: string): void {
  rmSync(join(folder, "down"), { force: true });
}

/** A fleet that is down no longer ties its name to its file. */
export function isUp(fleet: string, env: NodeJS.ProcessEnv): boolean {
  const folder = stateFolder(fleet, env);
  return downMark(folder) === undefined || liveHolder(folder) !== undefined;
}
