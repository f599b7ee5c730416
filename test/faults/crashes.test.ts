import { describe, expect, it } from "vitest";
import type { Request } from "../../src/state/inbox.ts";
import { MINUTE, SECOND } from "../../src/system/clock.ts";
import { checkSafety } from "../support/invariants.ts";
import type { Call, Ports } from "../support/simulation-ports.ts";
import { SCENARIOS, type Scenario } from "./scenarios.ts";
import { Stage } from "./stage.ts";

const COME_UP_MS = 45 * SECOND;

describe("a watcher that is killed before or after any call comes to the same end", () => {
  it.each(Object.entries(SCENARIOS))("%s", async (_, scenario) => {
    const clean = await run(scenario);
    const { jobs, workers, made, cancelled } = clean.end;
    expect({
      jobs: jobs.map(({ name }) => name),
      workers: workers.map(({ name }) => name),
      made,
      cancelled,
    }).toEqual(scenario.ends);

    for (const [index, point] of clean.points.entries()) {
      const where = `killed at point ${index}, ${point}`;
      const crashed = await run(scenario, index).catch((cause: unknown) => {
        throw new Error(where, { cause });
      });
      expect(crashed.points[index]).toBe(point);
      expect(crashed.end, where).toEqual(clean.end);
    }
  });
});

/** Each call to Slurm, tmux or the state folder gives two points. The watcher is back a second after the crash. */
async function run(scenario: Scenario, crashAt?: number) {
  const stage = new Stage({ gpu: "none", web: "none", agent: "none", ...scenario.shape }, 1);
  const points: string[] = [];
  const pass = (side: string) => (call: Call, ports: Ports) => {
    if (points.push(`${side} ${call.type}`) - 1 !== crashAt) return;
    ports.watcher.crash();
    stage.clock.after(SECOND, () => {
      stage.start();
      // `down` is not stored. The command that waits for it takes the lease, and goes on with it.
      const down = stage.requests.find(({ type }) => type === "down");
      if (down) stage.command(down);
    });
  };
  checkSafety(stage);
  stage.observers.push({ before: pass("before"), after: pass("after") });

  scenario.prepare?.(stage);
  stage.start();
  await stage.advance(COME_UP_MS);
  await scenario.play?.(stage, (request) => ask(stage, request));
  await stage.advance(scenario.lastsMs ?? 3 * MINUTE);
  const counted = [...points];
  await stage.advance(5 * SECOND);
  return { points: counted, end: endOf(stage) };
}

async function ask(stage: Stage, request: Request): Promise<void> {
  const earlier = stage.requests.length;
  while (!stage.requests.slice(earlier).some(({ stored }) => stored)) {
    stage.command(request);
    await stage.advance(100);
  }
}

function endOf(stage: Stage) {
  const { cluster, hosts } = stage;
  const { allocations, workers } = stage.status();
  const nameOf = (jobId?: string) => jobId && cluster.job(jobId).name;
  return {
    jobs: cluster.liveJobs.map(({ name, phase, request: { mark } }) => ({
      name,
      phase,
      lane: mark.lane,
      revision: mark.revision,
    })),
    workers: hosts
      .processes()
      .map(({ replica, mark, stray }) => ({
        name: replica,
        revision: mark?.revision,
        job: nameOf(mark?.jobId),
        stray,
      }))
      .sort((a, b) => a.name.localeCompare(b.name)),
    states: Object.fromEntries([...allocations, ...workers].map(({ name, state }) => [name, state])),
    made: cluster.acts.filter(({ kind, jobId }) => kind === "submit" && jobId !== undefined).length,
    cancelled: cluster.acts.filter(({ kind }) => kind === "cancel").length,
  };
}
