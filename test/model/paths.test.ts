import { describe, expect, test } from "vitest";
import { edgesOf, MACHINES, nameOf } from "./charts.ts";
import { pathsThrough } from "./model.ts";
import * as endings from "./models/endings.ts";
import * as failingWorkers from "./models/failing-workers.ts";
import * as health from "./models/health.ts";
import * as lanes from "./models/lanes.ts";
import * as lifecycle from "./models/lifecycle.ts";
import * as ownership from "./models/ownership.ts";
import * as placement from "./models/placement.ts";
import * as renewal from "./models/renewal.ts";
import * as replicas from "./models/replicas.ts";
import * as slowStart from "./models/slow-start.ts";
import * as submitting from "./models/submitting.ts";
import * as use from "./models/use.ts";
import * as waiting from "./models/waiting.ts";
import * as workers from "./models/workers.ts";
import { walk } from "./walk.ts";

const allocationModels = [lifecycle, endings, waiting, submitting, use, lanes, renewal, ownership];
const workerModels = [workers, failingWorkers, slowStart, health, replicas, placement];
const models = [...allocationModels, ...workerModels].flatMap((file) => Object.values(file));

const walked = new Set<string>();

for (const model of models) {
  describe(model.id, () => {
    for (const path of pathsThrough(model)) {
      test(path.map(({ event }) => event).join(" → "), async () => {
        for (const transition of await walk(model, path, false)) walked.add(nameOf(transition));
        for (const transition of await walk(model, path, true)) walked.add(nameOf(transition));
      });
    }
  });
}

test("the paths above walk every transition of every machine", () => {
  const defined = MACHINES.flatMap(edgesOf).map(nameOf);
  const missed = defined.filter((name) => !walked.has(name));
  expect(missed, `Never walked:\n${missed.join("\n")}\n`).toEqual([]);
  // Two transitions of one name would count as walked when only one was.
  expect(defined.toSorted()).toEqual([...walked].sort());
});
