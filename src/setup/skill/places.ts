import { join } from "node:path";
import { homeFolder } from "../../state/paths.ts";
import { readIfPresent } from "../../system/files.ts";

export const AGENTS = { cursor: "Cursor", claude: "Claude Code" };

export type Agent = keyof typeof AGENTS;

/** It is the old skill's folder, so that other skills that point there find the new one. */
export function skillFolder(agent: Agent, env: NodeJS.ProcessEnv): string {
  const own = agent === "claude" ? env.CLAUDE_CONFIG_DIR : undefined;
  return join(own || join(homeFolder(env), `.${agent}`), "skills/slurm");
}

/** The installed skills that have an agent call salloc itself. */
export function oldSkills(env: NodeJS.ProcessEnv): string[] {
  return [skillFolder("cursor", env), skillFolder("claude", env)].filter((folder) => {
    const text = readIfPresent(join(folder, "SKILL.md")) ?? "";
    return text.includes("salloc") && !text.includes("reconcile exec");
  });
}
