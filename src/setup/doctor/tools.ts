import type { Fleet } from "../../spec/types.ts";
import { which } from "../../system/which.ts";
import { askTool, complaintOf } from "../ask.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

const OLDEST = { node: "20.12", tmux: "2.7", Slurm: "20.11" };

/** Before this version `srun --overlap` shares only CPUs. */
const SHARES_GPUS = "22.05";

const SLURM_COMMANDS = ["salloc", "sbatch", "srun", "squeue", "scancel", "scontrol"];

export async function checkTools(env: NodeJS.ProcessEnv, fleet: Fleet | undefined): Promise<Finding[]> {
  // With no Slurm at all, the check of the controller says what that means for the fleet.
  const hasSlurm = which("sinfo", env) !== undefined;
  const needsGit = fleet?.workers.some((one) => one.repo && one.replicas > 0);
  const [tmux, slurm] = await Promise.all([
    askTool(env, ["tmux", "-V"]),
    hasSlurm ? askTool(env, ["sinfo", "--version"]) : undefined,
  ]);
  const versions = Object.entries({
    node: process.version,
    tmux: tmux.stdout,
    Slurm: slurm?.stdout ?? "",
  }).flatMap(([name, text]) => {
    const version = /\d+\.\d+[\w.]*/.exec(text)?.[0];
    return version ? [{ name, version, oldest: OLDEST[name as keyof typeof OLDEST] }] : [];
  });
  const missing = [...(hasSlurm ? SLURM_COMMANDS : []), ...(needsGit ? ["git"] : [])].filter(
    (name) => !which(name, env),
  );

  const findings = versions
    .filter(({ version, oldest }) => isBefore(version, oldest))
    .map(({ name, version, oldest }) =>
      problem("tools", `${name} ${version} is too old.`, `Load or install ${name} ${oldest} or later.`),
    );
  const slurmVersion = versions.find(({ name }) => name === "Slurm")?.version;
  if (slurmVersion && isBefore(slurmVersion, SHARES_GPUS) && fleet?.allocations.some((one) => one.gpus > 0))
    findings.push(
      warning(
        "tools",
        `Slurm ${slurmVersion} lets one step at a time use a job's GPUs, so a second command or worker waits for the first.`,
        `Give each its own allocation, or use Slurm ${SHARES_GPUS} or later.`,
      ),
    );
  if (tmux.outcome !== "ok")
    findings.push(
      problem(
        "tools",
        `${complaintOf("tmux", tmux)}.`,
        `Install tmux ${OLDEST.tmux} or later, or load its module.`,
      ),
    );
  for (const name of missing)
    findings.push(problem("tools", `${name} is not on PATH.`, "Install it, or load its module."));
  return findings.length > 0
    ? findings
    : [ok("tools", versions.map(({ name, version }) => `${name} ${version}`).join(", "))];
}

function isBefore(version: string, other: string): boolean {
  return version.localeCompare(other, "en", { numeric: true }) < 0;
}
