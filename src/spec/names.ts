import { MAX_CURSOR_REPLICAS, MAX_NAME_LENGTH, MAX_REPLICAS } from "./limits.ts";
import type { Report } from "./problems.ts";
import { quote } from "./refuse.ts";
import { cursorName, replicasOf, sessionOf } from "./replicas.ts";
import type { WorkerSpec } from "./types.ts";

/** Why `name` cannot be a tmux session, a file and a Slurm job on every version of them, if it cannot. */
export function nameProblem(name: string, maxLength = MAX_NAME_LENGTH): string | undefined {
  if (!/^\w[\w-]*$/.test(name)) {
    return `${quote(name)} is not safe as a name in tmux, Slurm and file paths. Use letters, digits, - and _, with no - first.`;
  }
  return name.length > maxLength ? `The name is too long. Use at most ${maxLength} characters.` : undefined;
}

export function resourceNameProblem(name: string): string | undefined {
  const suffix = /-(next|draining)$/.exec(name)?.[0];
  return suffix
    ? `A name that ends in ${suffix} is kept for jobs being renewed. Rename it.`
    : nameProblem(name);
}

/** Every replica and allocation needs a name, and a tmux session, of its own. */
export function checkRoster(
  allocations: readonly string[],
  workers: readonly WorkerSpec[],
  report: Report,
): void {
  const cursors = workers.filter(({ cursor }) => cursor);
  if (exceeds(workers, MAX_REPLICAS, "replicas", report)) return;
  exceeds(cursors, MAX_CURSOR_REPLICAS, "Cursor replicas, which is Cursor's limit for one user", report);

  const owners = new Map<string, string>();
  for (const name of allocations) {
    const claims = [`name "${name}"`, `tmux session "${name}-alloc"`, `tmux session "${name}-next-alloc"`];
    for (const claim of claims) owners.set(claim, `allocation "${name}"`);
  }
  for (const worker of workers) {
    const claims = claimsOf(worker);
    const taken = claims.find((claim) => owners.has(claim));
    if (taken !== undefined) {
      report(
        ["workers", worker.name],
        `The ${taken} is also used by ${owners.get(taken)}. Rename one.`,
        "key",
      );
    }
    const owner = `${worker.replicas > 1 ? "a replica of " : ""}worker "${worker.name}"`;
    for (const claim of claims) owners.set(claim, owner);
  }
}

/** A worker scaled to nothing keeps its name, since commands still find it by that. */
function claimsOf(worker: WorkerSpec): string[] {
  return replicasOf({ ...worker, replicas: Math.max(1, worker.replicas) }).flatMap((replica) => [
    `name "${replica.name}"`,
    `tmux session "${sessionOf(replica)}"`,
    ...(worker.cursor ? [`Cursor name "${cursorName(replica)}"`] : []),
  ]);
}

function exceeds(workers: readonly WorkerSpec[], limit: number, what: string, report: Report): boolean {
  let total = 0;
  for (const { name, replicas } of workers) {
    total += replicas;
    if (total <= limit) continue;
    report(["workers", name, "replicas"], `This takes the fleet past ${limit} ${what}. Run fewer.`);
    return true;
  }
  return false;
}
