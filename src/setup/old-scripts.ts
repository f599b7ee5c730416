import { join } from "node:path";
import { homeFolder } from "../state/paths.ts";
import { defaultServer } from "../tmux/server.ts";

/** The job name that the shell scripts use. */
export const OLD_JOB = "cursor-agent";

/** The folder of the skill that starts Cursor workers. */
export function oldWorkerSkill(env: NodeJS.ProcessEnv): string {
  return join(homeFolder(env), ".cursor/skills/slurm-cloud-agent");
}

/** What the scripts have running on the user's own tmux server. */
export async function oldSessions(env: NodeJS.ProcessEnv): Promise<{ workers: string[]; holder: boolean }> {
  const listing = await defaultServer(env)
    .ask(["list-sessions", "-F", "#{session_name}"])
    .catch(() => undefined);
  const names = listing?.stdout.split("\n") ?? [];
  return {
    workers: names.flatMap((name) => /^cursor-worker-(.+)$/.exec(name)?.[1] ?? []),
    holder: names.includes(`${OLD_JOB}-alloc`),
  };
}
