import { complaintIn, errorLines } from "./call.ts";
import type { Submission } from "./types.ts";

export type SubmitFailure = Exclude<Submission, { outcome: "accepted" }>;

/** The first match wins. The cause of a policy error is on the lines before it. */
const OUTCOMES: [RegExp, SubmitFailure["outcome"]][] = [
  // The request may have arrived, and only the answer been lost.
  [/timed out|\((send|receive|shutdown) failure\)|Zero Bytes|missing socket|Connection reset/i, "unclear"],
  [/Communication \w+ failure|Message (send|receive) failure|Unexpected message|Insane message/i, "unclear"],
  [/\(connect failure\)|in standby mode|Could not establish a configuration source/i, "unreachable"],
  [/Munge (en|de)code failed|authentication error/i, "unreachable"],
  [/Max\w*Per(Job|Node)|(QOS|Assoc)Min/, "refused"],
  [/(QOS|Assoc)\w*(Max|Grp)|Max\w+Per(Account|User)/, "limit"],
  [/temporarily (unavailable|unable|disabled)|try again|queue (is )?full|nodes are busy/i, "limit"],
  [/Required (node|partition) not available|submissions disabled/i, "limit"],
  // Slurm has not said which limit, and one on the number of jobs would clear.
  [/violates accounting\/QOS policy/, "limit"],
  [/submission failed|submit\/allocate failed|allocation failure|Unable to allocate resources/, "refused"],
  // The command gave up on its own options, before it asked anyone.
  [
    /(unrecognized|invalid) option|option .* (ambiguous|argument)|error: .*(invalid|must|mutually)/i,
    "refused",
  ],
];

/** Reads why salloc or sbatch gave no job. Words that it does not know prove nothing, and so are `unclear`. */
export function classifySubmitError(stderr: string): SubmitFailure {
  const evidence = errorLines(stderr).join("\n") || stderr;
  const outcome = OUTCOMES.find(([pattern]) => pattern.test(evidence))?.[1] ?? "unclear";
  return { outcome, message: complaintIn(stderr) || "The request ended without a word from Slurm." };
}
