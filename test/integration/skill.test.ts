import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { aFleet } from "../support/real.ts";

test("skill install replaces the old skill, and keeps it where no agent looks", async (context) => {
  const fleet = aFleet(context);
  const at = (...parts: string[]) => join(fleet.home, ...parts);
  for (const folder of [".cursor/skills/slurm/scripts", ".claude/skills", "dotfiles"])
    mkdirSync(at(folder), { recursive: true });
  writeFileSync(at(".cursor/skills/slurm/SKILL.md"), "old");
  writeFileSync(at(".cursor/skills/slurm/scripts/run-standalone.sh"), "script");
  writeFileSync(at("dotfiles/SKILL.md"), "linked");
  symlinkSync("../../dotfiles", at(".claude/skills/slurm"));

  await fleet.ok("skill", "install");
  expect((await fleet.run(["skill", "install"])).stderr).toMatch(/up to date[^]*up to date/);
  for (const agent of [".cursor", ".claude"]) {
    expect(readdirSync(at(agent), { recursive: true, encoding: "utf8" }).sort()).toEqual([
      "skills",
      "skills/slurm",
      "skills/slurm/SKILL.md",
    ]);
    const [, head = ""] = readFileSync(at(agent, "skills/slurm/SKILL.md"), "utf8").split("---\n");
    expect(parse(head)).toEqual({ name: "slurm", description: expect.stringContaining("reconcile exec") });
  }
  expect(readFileSync(at("dotfiles/SKILL.md"), "utf8")).toBe("linked");
  const kept = await fleet.exec("grep", ["-rh", "", at(".local/share/reconcile/skills.old")]);
  expect(kept.stdout.split("\n").sort()).toEqual(["linked", "old", "script"]);
});
