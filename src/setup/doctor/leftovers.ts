import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "../../slurm/types.ts";
import { replicasOf } from "../../spec/replicas.ts";
import type { Fleet } from "../../spec/types.ts";
import { homeFolder } from "../../state/paths.ts";
import { OLD_JOB, oldSessions, oldWorkerSkill } from "../old-scripts.ts";
import { oldSkills } from "../skill/places.ts";
import { withTilde } from "../tilde.ts";
import { type Finding, folded, problem, warning } from "./finding.ts";

const TOPIC = "old scripts";

/** What the shell scripts that this replaces have left. It says nothing to those who never had them. */
export async function checkLeftovers(
  env: NodeJS.ProcessEnv,
  fleet: Fleet | undefined,
  jobs: Job[] = [],
): Promise<Finding[]> {
  const findings = oldSkills(env).map((folder) =>
    problem(
      TOPIC,
      `The skill in ${withTilde(folder, env)} has agents call salloc themselves, which makes duplicate jobs.`,
      "Run `reconcile skill install`. It keeps a backup.",
    ),
  );
  if (existsSync(join(oldWorkerSkill(env), "SKILL.md"))) {
    const message = `The skill in ${withTilde(oldWorkerSkill(env), env)} starts Cursor workers beside the fleet's.`;
    findings.push(
      warning(TOPIC, message, "Once the spec has its repos, move that folder out of ~/.cursor/skills."),
    );
  }
  if (existsSync(join(homeFolder(env), ".cache/slurm-detection")) && oldSkills(env).length === 0)
    findings.push(
      warning(TOPIC, "~/.cache/slurm-detection is no longer used.", "Run `rm ~/.cache/slurm-detection`."),
    );

  const { workers, holder } = await oldSessions(env);
  const ours = new Set(
    fleet?.workers.flatMap((one) => (one.cursor ? replicasOf(one).map(({ name }) => name) : [])),
  );
  const remedyFor = (name: string) =>
    ours.has(name)
      ? `Run \`reconcile restart ${name}\` to take it over. Its checkout is kept.`
      : `Give the spec a Cursor worker named ${name}, or run \`tmux kill-session -t =cursor-worker-${name}\`.`;
  findings.push(
    ...folded(
      workers.map((name) => [
        name,
        warning(TOPIC, "it runs on your default tmux server, outside the fleet.", remedyFor(name)),
      ]),
    ),
  );

  const old = jobs.find(
    ({ name, owner, phase }) => name === OLD_JOB && owner === "stranger" && phase !== "ended",
  );
  if (old) {
    const isAdopted = fleet?.allocations.some(({ name }) => name === OLD_JOB);
    const message = `Job ${old.id} (${OLD_JOB}) was not made by this fleet, which ${isAdopted ? "uses it but never releases it" : "does not use it"}.`;
    findings.push(warning(TOPIC, message, `Let it run out, or run \`scancel ${old.id}\` when it is idle.`));
  } else if (holder) {
    findings.push(
      warning(
        TOPIC,
        `The tmux session ${OLD_JOB}-alloc is on your default server.`,
        `Once its job has ended, run \`tmux kill-session -t =${OLD_JOB}-alloc\`.`,
      ),
    );
  }
  return findings;
}
