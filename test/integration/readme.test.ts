import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { hasSlurm } from "../support/cluster.ts";
import { aFleetOnSlurm } from "../support/real.ts";

/** Ids, times, the host's name and the columns' widths differ from run to run. */
const shapeOf = (text: string) =>
  text
    .replaceAll(/\d+/g, "0")
    .replaceAll(/(s +0) +\S+$/gm, "$1")
    .replaceAll(/ +/g, " ");

test.skipIf(!hasSlurm)(
  "the README's first screen runs as typed, and prints what it shows",
  async (context) => {
    const blocks = [...readFileSync("README.md", "utf8").matchAll(/^```\w+\n(.*?)^```/gms)];
    const [spec = "", commands = "", output = ""] = blocks.map(([, text]) => text);
    const { fleet } = await aFleetOnSlurm(context);
    fleet.spec(spec).shim("reconcile", `exec ${fleet.command} "$@"`);
    fleet.shim("make", 'echo "$1 in job $SLURM_JOB_ID"');
    writeFileSync(join(fleet.home, "index.sh"), "#!/bin/sh\nexec sleep 100000\n", { mode: 0o755 });

    const { exitCode, stdout } = await fleet.exec("sh", ["-ec", commands]);
    context.expect([exitCode, stdout.split("\n")[0]]).toEqual([0, "test in job 1"]);
    context
      .expect(shapeOf(await fleet.ok("--wait").then(() => fleet.ok("status"))))
      .toContain(shapeOf(output));
  },
);
