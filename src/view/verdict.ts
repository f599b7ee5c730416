import type { FleetStatus } from "../status/types.ts";
import { isGone, type Row, rowsOf } from "../status/verdicts.ts";
import { plural } from "../system/plural.ts";
import { groupBy, some } from "./text.ts";
import { span, stamp } from "./time.ts";
import { isUntended, keepsFailing, type Tone, toneOf } from "./tone.ts";

export interface Remark {
  tone: Tone;
  text: string;
}

const BRING_UP = "`reconcile --watch --detach`";

/** The one line that says whether all is well. */
export function verdictOf(status: FleetStatus, now: number): Remark {
  const rows = rowsOf(status);
  const having = (tone: Tone) => rows.filter((row) => toneOf(row, now) === tone);
  const troubles = [
    ...(status.rejectedEdit ? ["the spec's edit was rejected"] : []),
    ...(status.stale ? ["Slurm gives no answer"] : []),
    ...(status.unsaved ? ["the state is not being saved"] : []),
    ...clauses(
      having("wrong").filter((row) => row.message !== status.stale?.message),
      now,
    ),
  ];
  if (isAtRest(status)) return { tone: "resting", text: `The fleet is down. ${BRING_UP} brings it up.` };
  if (troubles.length > 0) return { tone: "wrong", text: `Needs attention: ${some(troubles, 3)}.` };
  if (status.down && status.watcher?.tends === "fleet") {
    const left = rows.filter((row) => !isGone(row)).map((row) => row.name);
    if (left.length > 0) return { tone: "moving", text: `Going down: it waits for ${some(left, 3)}.` };
  }
  if (status.paused) return { tone: "resting", text: describePause(status.paused, now) };
  const moving = having("moving");
  if (moving.length > 0) {
    const lead = moving.some(isUntended) ? "Not up" : "Under way";
    return { tone: "moving", text: `${lead}: ${some(clauses(moving, now), 3)}.` };
  }
  if (rows.length === 0)
    return { tone: "resting", text: "The fleet is empty. Declare allocations or workers in its spec." };
  const counts = groupBy(rows, (row) => `${kindOf(row)} ${row.state}`)
    .map((group) => `${plural(group.length, kindOf(group[0]))} ${group[0].state}`)
    .join(", ");
  return lacksWatcher(status)
    ? { tone: "moving", text: `Up, but not watched: ${counts}.` }
    : { tone: "well", text: `All is well: ${counts}.` };
}

/** What is wrong with the fleet as a whole, each with what to do. */
export function remarksOn(status: FleetStatus, now: number): Remark[] {
  const { rejectedEdit, stale, unsaved, paused, watcher } = status;
  const remarks: Remark[] = [];
  const add = (tone: Tone, text: string) => remarks.push({ tone, text });
  if (rejectedEdit)
    add("wrong", `The last good spec stays in force until you correct the file:\n${rejectedEdit}`);
  if (stale) {
    const check = status.allocations.some(({ reason }) => reason === "SlurmMissing")
      ? ""
      : " Try `scontrol ping`.";
    add(
      "wrong",
      `${stale.message}\nAllocations are shown as last seen, and left alone until Slurm answers.${check}`,
    );
  }
  if (unsaved) add("wrong", `${unsaved} Check free space, quota and permissions there.`);
  if (paused && verdictOf(status, now).tone !== "resting") add("resting", describePause(paused, now));
  if (lacksWatcher(status)) {
    const what = watcher
      ? "The watcher that `exec` left tends only on-demand allocations"
      : "No watcher is live";
    add("moving", `${what}, so what ends does not come back. Run ${BRING_UP}.`);
  }
  return remarks;
}

export function isAtRest(status: FleetStatus): boolean {
  return (
    status.down === true &&
    rowsOf(status).every(
      (row) =>
        isGone(row) ||
        isUntended(row) ||
        row.state === "idle" ||
        row.state === "waiting" ||
        ("adopted" in row && row.adopted),
    )
  );
}

/** `exec` brings its own watcher for what is on demand. */
function lacksWatcher(status: FleetStatus): boolean {
  const { watcher, paused } = status;
  if (watcher?.tends === "fleet" || isAtRest(status) || (paused && paused.until === null)) return false;
  return rowsOf(status).some((row) =>
    "mode" in row && row.mode === "on-demand" ? row.jobId !== null && !watcher : row.reason !== "Stopped",
  );
}

function describePause({ until }: { until: string | null }, now: number): string {
  const end = until && Date.parse(until);
  const when = end ? ` until ${stamp(end).slice(0, -3)}, ${span(end - now)} from now` : "";
  return `The fleet is paused${when}. \`reconcile resume\` brings it back.`;
}

/** `indexer is stalled`, `12 workers are starting`. */
function clauses(rows: Row[], now: number): string[] {
  const wordFor = (row: Row) => {
    if (isUntended(row)) return "not running";
    if (keepsFailing(row, now)) return "failing";
    const words: Partial<Record<Row["state"], string>> = {
      backoff: "failing",
      recreate: "without a job",
      requesting: "being requested",
      running: "not ready",
      waiting: "waiting for a job",
      unknown: "out of sight",
    };
    return words[row.state] ?? row.state;
  };
  return groupBy(rows, (row) => `${kindOf(row)} ${wordFor(row)}`).map(([first, ...others]) => {
    const several =
      others.length === 1 ? `${first.name} and ${others[0]?.name}` : plural(others.length + 1, kindOf(first));
    const subject = others.length > 0 ? `${several} are` : `${first.name} is`;
    return `${subject} ${wordFor(first)}`;
  });
}

function kindOf(row: Row): string {
  return "worker" in row ? "worker" : "allocation";
}
