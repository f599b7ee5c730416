import type { StopOnly } from "../src/host/types.ts";
import type { RankedLane } from "../src/lanes/types.ts";
import type { Health } from "../src/launch/types.ts";
import type { Canceller, JobRequest, Submission, Usage } from "../src/slurm/types.ts";

/** What a machine wants done. A resource is not stepped again until its effect has ended. */
export type Effect = AllocationEffect | WorkerEffect;

export type AllocationEffect =
  | { type: "list" }
  | { type: "rank"; thorough: boolean }
  | { type: "inspect"; jobId: string; previous?: Usage }
  | { type: "blame"; jobId: string }
  | { type: "submit"; request: JobRequest }
  | { type: "rename"; jobId: string; name: string }
  | { type: "cancel"; jobId: string };

export type WorkerEffect =
  | { type: "probe"; question: "health" | "busy" }
  | { type: "prepare" }
  | { type: "start" }
  | { type: "rerun"; graceMs: number }
  | { type: "stop"; graceMs: number; only?: StopOnly }
  | { type: "disown" };

/** What an effect found out. It reaches the machine that asked as an event of the same name. */
export type Answer =
  | { type: "ranked"; lanes: RankedLane[] }
  | { type: "inspected"; jobId: string; usage: Usage }
  | { type: "blamed"; canceller: Canceller }
  | { type: "submitted"; submission: Submission }
  | { type: "probed"; health: Health }
  | { type: "leftNode" }
  | { type: "prepared"; target: string; note?: string }
  | { type: "blocked"; reason: string; message: string };

/** The answer in a situation, if it is of that type. */
export function answerOf<Type extends Answer["type"]>({ answer }: { answer?: Answer }, type: Type) {
  return answer?.type === type ? (answer as Extract<Answer, { type: Type }>) : undefined;
}

/** Whether an effect only looks at what exists, so that `plan` and `status` may run it. */
export function onlyReads(effect: Effect): boolean {
  return effect.type === "list" || effect.type === "blame" || effect.type === "probe";
}
