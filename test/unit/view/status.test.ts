import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withGpuHours } from "../../../src/status/gpu-hours.ts";
import type { AllocationStatus, FleetStatus, WorkerStatus } from "../../../src/status/types.ts";
import { HOUR, MINUTE, SECOND } from "../../../src/system/clock.ts";
import { columns } from "../../../src/view/columns.ts";
import { drawStatus } from "../../../src/view/status.ts";

const now = Date.parse("2027-01-02T17:00:00Z");
const at = (ms: number) => new Date(now + ms).toISOString();

const agent: AllocationStatus = {
  name: "cursor-agent",
  state: "running",
  ready: true,
  reason: "Granted",
  message: "",
  mode: "always",
  jobId: "812",
  lane: "gfx942-mi300x",
  startsAt: at(-4.5 * HOUR),
  endsAt: at(7.5 * HOUR),
  adopted: false,
  nodes: ["node017"],
  cpus: 32,
  gpus: 1,
  timeSeconds: 43_200,
  gpuHours: { held: 4.5, used: 1.2 },
};

function replicas(worker: string, count: number, change: Partial<WorkerStatus> = {}): WorkerStatus[] {
  return Array.from({ length: count }, (_, index) => ({
    name: index === 0 ? worker : `${worker}-${index + 1}`,
    worker,
    state: "running",
    ready: true,
    reason: "Started",
    message: "Running.",
    host: "login1",
    pid: 5000 + index,
    restarts: 0,
    startedAt: at(-269 * MINUTE),
    ...change,
  }));
}

const crawler = replicas("crawler", 1, {
  state: "backoff",
  ready: false,
  reason: "Exited",
  pid: null,
  restarts: 6,
  startedAt: null,
  retryAt: at(6 * SECOND),
  message: "It exited with code 3. That is 7 times in a row; see `reconcile logs crawler`.",
});

function fleet(change: Partial<FleetStatus>): FleetStatus {
  const watcher = { host: "login1", pid: 4242, tends: "fleet" } as const;
  const source = { fleet: "default", file: "/home/you/reconcile.yaml", observedAt: at(-12 * SECOND) };
  return { ...source, watcher, allocations: [agent], workers: [], settled: true, ...change };
}

function draw(change: Partial<FleetStatus>, { unicode = true, all = false } = {}): string {
  const screen = { width: 80, colour: false, unicode };
  return drawStatus({ status: fleet(change), now, all, screen, lastWords: () => "Error: no config" });
}

test("the manual's example is what is drawn", () => {
  expect(readFileSync("docs/status.md", "utf8")).toContain(
    draw({ workers: [...replicas("indexer", 40), ...crawler] }),
  );
});

test("200 different workers fit one screen, and the one that fails is on it", () => {
  const workers = [...Array.from({ length: 200 }, (_, index) => replicas(`w${index}`, 1)).flat(), ...crawler];
  const lines = draw({ workers }).split("\n");
  expect(lines.length).toBeLessThanOrEqual(24);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect(lines.join("\n")).toMatch(/^crawler +backoff[^]*and 191 more: 191 running/m);
  expect(draw({ workers }, { all: true })).toContain("w199 ");
});

test.for<[string, Partial<FleetStatus>]>([
  ["All is well: 1 allocation running, 2 workers running.", { workers: replicas("w", 2) }],
  [
    "All is well",
    { workers: replicas("w", 1, { restarts: 1, failures: 1, lastError: "x", startedAt: at(0) }) },
  ],
  [
    "w is failing",
    { workers: replicas("w", 1, { restarts: 4, failures: 4, lastError: "x", startedAt: at(0) }) },
  ],
  ["Under way: cursor-agent is pending.", { allocations: [{ ...agent, state: "pending", ready: false }] }],
  ["Going down: it waits for cursor-agent.", { down: true }],
  ["Up, but not watched", { watcher: null }],
  ["2h from now", { paused: { until: at(2 * HOUR) } }],
  ["the state is not being saved", { unsaved: "ENOSPC" }],
  ["The fleet is empty", { allocations: [] }],
])("the verdict says: %s", ([verdict, change]) => {
  expect(draw(change).split("\n")[0]).toContain(verdict);
});

test("foreign text brings no control code, and a plain locale gets ASCII", () => {
  const hostile = crawler.map((one) => ({ ...one, host: "a\x1b[2Jb", message: "bad\x1b[31m\x07\rnews" }));
  expect(draw({ workers: [...replicas("w", 20), ...hostile] }, { unicode: false })).toMatch(/^[\n -~]+$/);
});

test("GPU-hours count every GPU of every node, and a worker in the job as use", () => {
  const allocations = [{ ...agent, gpus: 2, nodes: ["a", "b"] }];
  const workers = replicas("w", 1, { jobId: "812", startedAt: at(-HOUR) });
  const [one] = withGpuHours(fleet({ allocations, workers }), "/nonexistent", now).allocations;
  expect(one?.gpuHours).toEqual({ held: 18, used: 4 });
});

test("columns line up wide characters, and wrap the last within the width", () => {
  const rows = [
    ["日本", "1", "one two three four five six seven"],
    ["a", "10", "b"],
  ];
  expect(columns(rows, { width: 36, right: [1] })).toEqual([
    "日本   1  one two three four five\n          six seven",
    "a     10  b",
  ]);
});
