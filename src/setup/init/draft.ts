import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Context } from "../../session/locate.ts";
import { MAX_FLEET_NAME_LENGTH } from "../../spec/limits.ts";
import { parseSpec } from "../../spec/load.ts";
import { isUp, sourceOf } from "../../state/source.ts";
import { EXIT, messageOf, UserError } from "../../system/errors.ts";
import { OLD_JOB, oldSessions, oldWorkerSkill } from "../old-scripts.ts";
import { oldSkills } from "../skill/places.ts";
import { proposeAllocation } from "./allocation.ts";
import { readProfiles } from "./profiles.ts";
import { type Draft, renderSpec } from "./render.ts";
import { currentRepo } from "./repos.ts";

export interface DraftOptions {
  cpu?: boolean;
  /** A folder of profiles. */
  from?: string;
}

/** All that goes into a first spec, and what to tell the user about it. Nothing is written. */
export async function draftSpec(
  { env, cwd }: Context,
  file: string,
  options: DraftOptions,
): Promise<{ draft: Draft; notes: string[] }> {
  const { repos, skipped } = findProfiles(env, cwd, options.from);
  const movingOver = repos.length > 0 || oldSkills(env).length > 0;
  const [{ notes, ...allocation }, repo, running] = await Promise.all([
    proposeAllocation(env, { cpuOnly: options.cpu ?? false, movingOver }),
    currentRepo(cwd, env),
    repos.length > 0 ? oldSessions(env).then(({ workers }) => workers) : ([] as string[]),
  ]);
  const name = movingOver ? OLD_JOB : "dev";
  const example = repo?.name === name ? { ...repo, name: `${name}-agent` } : repo;
  const draft: Draft = { ...allocation, name, fleet: freeFleet(file, env), workers: [], example };

  for (const one of repos) {
    const workers = [...draft.workers, { ...one, running: running.includes(one.name) }];
    try {
      parseSpec(renderSpec({ ...draft, workers }), file, env);
      draft.workers = workers;
    } catch (error) {
      skipped.push(`The profile ${one.name} was left out: ${messageOf(error).replace(/^.*?:\d+:\d+: /, "")}`);
    }
  }
  const imported = draft.workers.map((one) => `${one.name}${one.running ? " (running)" : ""}`).join(", ");
  if (imported) notes.push(`Imported ${imported}. A worker that was not running has replicas: 0.`);
  return { draft, notes: [...notes, ...skipped] };
}

function findProfiles(env: NodeJS.ProcessEnv, cwd: string, from: string | undefined) {
  if (from === undefined) {
    const folders = [
      join(cwd, "scripts/repos"),
      join(cwd, "repos"),
      join(oldWorkerSkill(env), "scripts/repos"),
    ];
    const found = folders.map(readProfiles);
    return found.find(({ repos }) => repos.length > 0) ?? found.at(-1) ?? { repos: [], skipped: [] };
  }
  const folder =
    ["scripts/repos", "repos"].map((below) => resolve(cwd, from, below)).find(existsSync) ??
    resolve(cwd, from);
  const found = readProfiles(folder);
  if (found.repos.length + found.skipped.length > 0) return found;
  throw new UserError(
    `--from: there is no *.sh profile in ${folder}. Name the old scripts' repos folder.`,
    EXIT.usage,
  );
}

/** Undefined where the default fleet is free. A second file that names a fleet that is up would be refused. */
function freeFleet(file: string, env: NodeJS.ProcessEnv): string | undefined {
  const isTaken = (fleet: string) => (sourceOf(fleet, env) ?? file) !== file && isUp(fleet, env);
  if (!isTaken("default")) return undefined;
  const folder =
    basename(dirname(file))
      .replaceAll(/\W+/g, "_")
      .slice(0, MAX_FLEET_NAME_LENGTH / 2) || "fleet";
  let fleet = folder;
  for (let count = 2; isTaken(fleet); count++) fleet = `${folder}-${count}`;
  return fleet;
}
