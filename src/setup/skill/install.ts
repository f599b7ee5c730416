import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { dataRoot } from "../../state/paths.ts";
import { readIfPresent, unlessAbsent } from "../../system/files.ts";
import { type Agent, skillFolder } from "./places.ts";
import SKILL from "./SKILL.md?raw";

export { SKILL };

export interface Installed {
  file: string;
  changed: boolean;
  /** Where the skill that was there is now. */
  backup?: string;
}

export function installSkill(agent: Agent, env: NodeJS.ProcessEnv): Installed {
  const folder = skillFolder(agent, env);
  const file = join(folder, "SKILL.md");
  if (readIfPresent(file) === SKILL) return { file, changed: false };
  const backup = existsSync(folder) ? backUp(folder, agent, env) : undefined;
  // Of a link into someone's dotfiles, only the link goes.
  if (unlessAbsent(() => lstatSync(folder))) rmSync(folder, { recursive: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, SKILL);
  return { file, changed: true, backup };
}

/** Agents load whatever is in their skills folder, under any name, so the copy is kept outside it. */
function backUp(folder: string, agent: Agent, env: NodeJS.ProcessEnv): string {
  // A fleet's name holds no dot, so this is no fleet's folder.
  const backups = join(dataRoot(env), "skills.old");
  mkdirSync(backups, { recursive: true, mode: 0o700 });
  const backup = mkdtempSync(join(backups, `${agent}-${new Date().toISOString().slice(0, 10)}-`));
  cpSync(realpathSync(folder), backup, { recursive: true, preserveTimestamps: true });
  return backup;
}
