import * as z from "zod";
import { allocationSchema, intentSchema } from "./schema/allocation.ts";
import { fleetSchema } from "./schema/fleet.ts";
import { shortForms } from "./schema/shapes.ts";
import { workerSchema } from "./schema/worker.ts";

/** For completion and hints in editors. `reconcile validate` checks more: how fields bear on each other. */
export function jsonSchema(): Record<string, unknown> {
  const { $schema, ...schema } = z.toJSONSchema(fleetSchema(allocationSchema, intentSchema, workerSchema), {
    io: "input",
    target: "draft-7",
    override: ({ zodSchema, jsonSchema: node }) => {
      const short = shortForms.get(zodSchema);
      if (short && typeof node.type === "string") Object.assign(node, { type: [node.type, short.type] });
    },
  });
  return {
    $schema,
    title: "reconcile.yaml",
    description: "The Slurm allocations and tmux workers that reconcile keeps alive.",
    ...schema,
    patternProperties: { "^x-": { description: "Ignored: a home for YAML anchors." } },
  };
}
