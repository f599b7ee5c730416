import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { split } from "shlex";
import { describe, expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.ts";
import { parse } from "./spec/support.ts";

const PAGES = ["README.md", "CHANGELOG.md", ...readdirSync("docs").map((name) => join("docs", name))];

const read = (file: string) => readFileSync(file, "utf8");

function blocksIn(page: string, language: string): string[] {
  return [...read(page).matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, kind, text = ""]) =>
    kind === language ? [text] : [],
  );
}

/** Throws where the real command line would be refused. No command is run. */
function parseOnly(args: string[]): void {
  const disarm = (command: Command) => {
    command.exitOverride().action(() => {});
    command.commands.forEach(disarm);
  };
  const program = createProgram();
  disarm(program);
  program.allowExcessArguments(false).action((word?: string) => {
    if (word) program.error(`No command ${word}`);
  });
  program.parse(args, { from: "user" });
}

describe.each(PAGES)("%s", (page) => {
  test("has specs that are valid, and command lines that parse", () => {
    const lines = blocksIn(page, "sh").flatMap((block) => block.match(/^reconcile\b[^#|>\n]*/gm) ?? []);
    // A fragment needs something beside it to be a fleet.
    const specs = blocksIn(page, "yaml").map((text) =>
      /^(workers|allocations):/m.test(text) ? text : `${text}workers: {}\n`,
    );
    expect(() => {
      for (const line of lines) parseOnly(split(line).slice(1));
      for (const text of specs) parse(text);
      for (const text of blocksIn(page, "json")) JSON.parse(text);
    }).not.toThrow();
  });

  test("has links that lead somewhere", () => {
    const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
    const broken = links.filter(([, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(file) || (anchor !== undefined && !anchorsIn(file).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

test("a mistyped command or option in an example would be noticed", () => {
  for (const args of [["stauts"], ["status", "--jsno"]]) expect(() => parseOnly(args)).toThrow();
});

test("the README links every page, and the list of commands has every command", () => {
  for (const page of PAGES.slice(2)) expect(read("README.md")).toContain(`(${page})`);
  const program = createProgram();
  for (const command of program.createHelp().visibleCommands(program).slice(0, -1))
    expect(read("docs/commands.md")).toContain(`\`${command.name()}\``);
});

test("imports follow the architecture's table of folders", () => {
  const rows = read("docs/architecture.md").match(/^\| `(src\/|machines)[^|]*/gm) ?? [];
  const folderOf = (file: string) => /^(src\/\w+|machines)/.exec(file)?.[0];
  const rowOf = (file: string) => rows.findIndex((row) => row.includes(`\`${folderOf(file)}\``));
  const sources = ["src", "machines"].flatMap((top) =>
    readdirSync(top, { recursive: true, encoding: "utf8" }).flatMap((name) =>
      name.endsWith(".ts") ? join(top, name) : [],
    ),
  );
  const againstTheFlow = sources.flatMap((file) => {
    const imports = [...read(file).matchAll(/\bimport(?! type)[^;]*?"(\.[^"]+\.ts)"/g)];
    const mayImport = (other: string) =>
      folderOf(file) === "machines" ? /^machines|clock\.ts$/.test(other) : rowOf(other) >= rowOf(file);
    return imports
      .map(([, path = ""]) => join(dirname(file), path))
      .filter((other) => !mayImport(other))
      .map((other) => `${file} → ${other}`);
  });
  expect(sources.filter((file) => rowOf(file) < 0)).toEqual([]);
  expect(againstTheFlow).toEqual([]);
});

function anchorsIn(file: string): string[] {
  return [...read(file).matchAll(/^#+ (.*)/gm)].map(([, heading = ""]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}
