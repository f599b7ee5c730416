import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../../src/system/clock.ts";
import { readIfPresent } from "../../src/system/files.ts";
import { readStat } from "../../src/system/proc.ts";
import { KEY, type Rig, specOf } from "./rig.ts";

/** A takeover, a paused controller's time limits and the longest backoff that a few faults earn all fit in this. */
const SETTLE_MS = 3 * MINUTE;

/** The rules that hold at every moment. */
export async function checkAlways(rig: Rig): Promise<void> {
  const { fleet, violations } = rig;
  const doubled = readIfPresent(rig.inHome("doubled"));
  if (doubled) violations.push(`No duplicates: two copies of ${doubled.trim()}`);
  if (fleet.processes({}, /^sleep 54321/).length === 0)
    violations.push("Only our own: a stranger's session ended");

  const live = (await rig.jobs().catch(() => undefined))?.filter(({ state }) =>
    /RUNNING|PENDING/.test(state),
  );
  if (live === undefined) return;
  if (!live.some(({ id }) => id === rig.strangersJob))
    violations.push("Only our own: a stranger's job ended");
  for (const allocation of ["agent", "burst"]) {
    const jobs = live.filter(({ name }) => name.startsWith(allocation));
    if (jobs.length > 2) violations.push(`No duplicates: ${JSON.stringify(jobs)}`);
  }
}

/**
 * Waits until the world matches the spec. Returns the pids of the workers on login nodes.
 * `forgotten`: an edit met the loss of the state folder, so what it dropped may be left for a person to stop.
 */
export async function checkSettles(rig: Rig, forgotten = false): Promise<string> {
  const { fleet } = rig;
  const wanted = Object.values(specOf(rig.edits).workers).map((one) =>
    "replicas" in one ? one.replicas : 1,
  );
  for (const deadline = Date.now() + SETTLE_MS; Date.now() < deadline; await sleep(SECOND / 2)) {
    const {
      workers = [],
      stale,
      rejectedEdit,
      settled,
      watcher,
    } = (await fleet.status().catch(() => undefined)) ?? {};
    const left = workers.find(({ waiting }) => waiting?.includes("mark but is not in the spec"));
    if (left && forgotten) await fleet.run(["stop", left.name, "--timeout=20s"]);
    const hasJob = (await rig.jobs()).some(({ name, state }) => name === "agent" && state === "RUNNING");
    const edited = fleet.processes({ EDITS: String(rig.edits) }).length === wanted[0];
    const allUp = workers.every(({ ready, waiting, pid }) => ready && !waiting && isInPane(pid ?? 0));
    const allThere = workers.length === wanted.reduce((a, b) => a + b);
    if (watcher && settled && !stale && !rejectedEdit && hasJob && edited && allUp && allThere)
      return workers.flatMap(({ jobId, pid }) => (jobId ? [] : pid)).join();
  }
  rig.violations.push(
    `It settles: not after three minutes.\n${(await fleet.run(["status", "--json"])).stdout}`,
  );
  return "";
}

/** A worker that outlives its pane is alive too, but is about to be ended. */
function isInPane(pid: number): boolean {
  return /^r:\d+$/.test(readStat(readStat(pid)?.parent ?? 0)?.name ?? "");
}

export async function checkSecrets({ fleet, violations }: Rig): Promise<void> {
  const search = `ps axww; tmux -L reconcile-default show-environment -g; find .local/state -type f -exec cat {} +`;
  if ((await fleet.exec("sh", ["-c", search])).stdout.includes(KEY)) violations.push("Secrets stay secret");
}

/** Runs one command through `exec`. It may fail to start, but must not start twice or be cut off by the fleet. */
export async function checkWork(
  rig: Rig,
  allocation: string,
  seconds: number,
): Promise<"done" | "lost" | "refused"> {
  const script = `echo $SLURM_JOB_ID; sleep ${seconds}; echo "$0"`;
  const text = "a 'b' $c; #d";
  const args = ["exec", "-a", allocation, "--timeout=1m", "--", "sh", "-c", script, text];
  const { stdout, stderr, exitCode } = await rig.fleet.run(args);
  const [jobId = ""] = stdout.split("\n");
  if (exitCode === 0 && stdout === `${jobId}\n${text}`) return "done";
  if (exitCode === 125 && stdout === "") return "refused";
  const timedOut = /TIME LIMIT/i.test(stderr);
  if (exitCode !== 125 || !(rig.cancelled.has(jobId) || timedOut))
    rig.violations.push(
      `Never kill work unasked: exec gave ${exitCode} in job ${jobId}.\n${stdout}\n${stderr}`,
    );
  return "lost";
}
