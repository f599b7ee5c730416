import type { Call } from "./call.ts";
import { type OwnSteps, ownStepCommand } from "./own-steps.ts";
import { OWN_STEP } from "./step.ts";
import { listSteps } from "./steps.ts";
import type { Usage } from "./types.ts";

/** Step numbers only rise, so a new step's number shows every step since the last look, however short. */
export async function readUsage(call: Call, own: OwnSteps, jobId: string, previous?: Usage): Promise<Usage> {
  const [srun, ...args] = ownStepCommand(jobId);
  const probe = own.note(jobId, (await call(srun, args)).stdout);
  const before = previous?.cursor ?? -1;
  const wasBusy = (previous?.steps.length ?? 0) > 0;
  const ours = own.of(jobId);
  if (probe !== undefined && !wasBusy && !othersBetween(before, probe, ours)) {
    return { cursor: probe, used: false, steps: [] };
  }

  const listed = await listSteps(call, jobId);
  for (const { name, number } of listed) if (name === OWN_STEP && number !== undefined) ours.add(number);
  const others = listed.filter((step) => step.name !== OWN_STEP);
  return {
    cursor: probe ?? Math.max(before, ...others.map((step) => step.number ?? -1)),
    used: wasBusy || others.length > 0 || (probe !== undefined && othersBetween(before, probe, ours)),
    steps: others.map((step) => step.name),
  };
}

function othersBetween(before: number, probe: number, ours: ReadonlySet<number>): boolean {
  // A requeued job may count from zero again.
  for (let number = before < probe ? before + 1 : 0; number < probe; number++) {
    if (!ours.has(number)) return true;
  }
  return false;
}
