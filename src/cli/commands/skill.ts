import { installSkill, SKILL } from "../../setup/skill/install.ts";
import { AGENTS, type Agent } from "../../setup/skill/places.ts";
import { withTilde } from "../../setup/tilde.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { which } from "../../system/which.ts";
import type { Run } from "../define.ts";
import { print } from "../say.ts";
import { tell } from "../tell.ts";

export const run: Run<{ for?: Agent; print?: boolean }> = async ({ env }, options) => {
  if (options.print) return print(SKILL.trimEnd());
  for (const agent of options.for ? [options.for] : (["cursor", "claude"] as const)) {
    try {
      const { file, changed, backup } = installSkill(agent, env);
      tell(env, `${AGENTS[agent]}: ${withTilde(file, env)} ${changed ? "is installed" : "is up to date"}.`);
      if (backup) tell(env, `The skill that it replaces is kept in ${withTilde(backup, env)}.`);
    } catch (error) {
      throw new UserError(`The skill for ${AGENTS[agent]} could not be installed: ${messageOf(error)}`);
    }
  }
  tell(env, "Agents that are running see it once they are restarted.");
  if (!which("reconcile", env))
    tell(env, "`reconcile` is not on PATH, where the skill looks for it. Put it there.");
};
