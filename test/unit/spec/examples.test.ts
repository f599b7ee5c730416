import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseDuration } from "../../../src/spec/duration.ts";
import { BUILT_IN_INTENTS } from "../../../src/spec/intents.ts";
import { jsonSchema } from "../../../src/spec/json-schema.ts";
import { loadSpec, parseSpec } from "../../../src/spec/load.ts";
import { parseMemory } from "../../../src/spec/memory.ts";
import { ENV, refusal } from "./support.ts";

const manual = readFileSync("docs/spec.md", "utf8");

test.each(readdirSync("specs").filter((name) => name.endsWith(".yaml")))("specs/%s is valid", (name) => {
  expect(loadSpec(`specs/${name}`, ENV).allocations).toHaveLength(1);
});

test("the manual shows real errors", () => {
  const text = "allocations:\n  dev:\n    gpu: 1\n    memory: 64\n";
  expect(manual).toContain(refusal(() => parseSpec(text, "reconcile.yaml", ENV)));
});

test("the manual's intents are the built-in ones", () => {
  const rows = [...manual.matchAll(/^\| `(.+)` \| (\d+) \| (\d+) \| (\w+) \| (\w+) \|$/gm)];
  const listed = rows.map(([, name, gpus, cpus, memory = "", time = ""]) => [
    name,
    { gpus: Number(gpus), cpus: Number(cpus), memory: parseMemory(memory), time: parseDuration(time) },
  ]);
  expect(listed).toEqual([...BUILT_IN_INTENTS]);
});

test("every field has a description for editors, and a place in the manual", () => {
  JSON.stringify(jsonSchema(), (key, value) => {
    for (const [field, schema] of key === "properties" ? Object.entries(value) : []) {
      expect(schema, field).toHaveProperty("description");
      expect(manual).toContain(`\`${field}\``);
    }
    return value;
  });
});

test("specs/reconcile.schema.json is current (vitest -u writes it)", async () => {
  await expect(`${JSON.stringify(jsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
    "../../../specs/reconcile.schema.json",
  );
});
