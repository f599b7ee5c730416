import { type Context, findSpecFile, targetOf } from "../../session/locate.ts";
import { type LoadedSpec, specInForce } from "../../session/spec-file.ts";
import { messageOf } from "../../system/errors.ts";
import { plural } from "../../system/plural.ts";
import { withTilde } from "../tilde.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";
import { checkFolders } from "./folders.ts";
import { checkLeftovers } from "./leftovers.ts";
import { checkProcesses } from "./processes.ts";
import { checkSlurm } from "./slurm.ts";
import { checkSurvival } from "./survival.ts";
import { checkTools } from "./tools.ts";
import { checkWorkers } from "./workers.ts";

/** Every check that can be made, with a spec or without. It changes nothing. */
export async function examine(context: Context): Promise<Finding[]> {
  const { env } = context;
  const { spec, findings: ofSpec } = checkSpec(context);
  const fleet = spec?.fleet;
  const [tools, slurm, workers] = await Promise.all([
    checkTools(env, fleet),
    checkSlurm(env, fleet),
    fleet && checkWorkers(fleet, env),
  ]);
  const later = await Promise.all([
    guarded("processes", () => (fleet && workers ? checkProcesses(fleet, workers.withSecrets) : [])),
    guarded("state", () => checkFolders(fleet?.name ?? "default", env)),
    guarded("service", async () =>
      spec ? [await checkSurvival(targetOf(spec, env), spec.fleet, slurm.jobs)] : [],
    ),
    guarded("old scripts", () => checkLeftovers(env, fleet, slurm.jobs)),
  ]);
  return [...ofSpec, ...tools, ...slurm.findings, ...(workers?.findings ?? []), ...later.flat()];
}

function checkSpec(context: Context): { spec?: LoadedSpec; findings: Finding[] } {
  const mend = "Mend that, then run `reconcile doctor` again.";
  try {
    const file = findSpecFile(context, "use");
    if (file === undefined)
      return {
        findings: [problem("spec", "There is no spec.", "Run `reconcile init`, or name one with -f.")],
      };
    const spec = specInForce(file, context.env);
    if (spec.rejected)
      return {
        spec,
        findings: [
          problem(
            "spec",
            spec.rejected,
            "Mend that. Until then the last good spec is in force, and was checked here.",
          ),
        ],
      };
    const { allocations, workers } = spec.fleet;
    const replicas = workers.reduce((sum, one) => sum + one.replicas, 0);
    const findings = [
      ok(
        "spec",
        `${withTilde(file, context.env)}: ${plural(allocations.length, "allocation")}, ${plural(replicas, "worker")}`,
      ),
    ];
    if (findSpecFile(context, "apply") !== file)
      findings.push(
        warning(
          "spec",
          "That is the spec last applied, and not this folder's.",
          "To check this folder's, run `reconcile doctor -f reconcile.yaml`.",
        ),
      );
    return { spec, findings };
  } catch (error) {
    return { findings: [problem("spec", messageOf(error), mend)] };
  }
}

/** A folder that cannot be read is a finding, and no reason to keep the others back. */
async function guarded(topic: string, check: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await check();
  } catch (error) {
    return [
      warning(
        topic,
        `It could not be checked: ${messageOf(error)}.`,
        "Check the owner and mode of that path.",
      ),
    ];
  }
}
