import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const page = readFileSync("docs/troubleshooting.md", "utf8");
const documented = [...page.matchAll(/^\|.*/gm)].flatMap(([row]) =>
  [...row.matchAll(/`([^`]+)`/g)].map(([, word = ""]) => word),
);

/** Reasons of things that are well, or over in a moment. */
const HARMLESS = `Adopted Busy Granted Healthy Interrupted NotNeeded NotSeenYet Preparing Releasing Requesting
  SpecApplied Stalled Started Starting`.split(/\s+/);

test("every reason that the source can show has its row", () => {
  const source = ["src", "machines"]
    .flatMap((root) =>
      readdirSync(root, { recursive: true, encoding: "utf8" }).map((file) => `${root}/${file}`),
    )
    .filter((file) => file.endsWith(".ts") && !file.startsWith("src/simulator"))
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");
  const places =
    /\breason: (?:"\w+"|[^,;\n]*(?:\?|\?\?) "\w+"(?: : "\w+")?)|(?:stallRule|new Blocked)\(\s*"\w+"|SETBACKS = .*/g;
  const reasons = new Set(
    [...source.matchAll(places)].flatMap(([text]) => text.match(/(?<=")[A-Z]\w+(?=")/g) ?? []),
  );

  expect([...reasons]).toEqual(
    expect.arrayContaining(["CannotStart", "LoginNeeded", "SubmitUnclear", "HostSilent", "NoJob"]),
  );
  expect([...reasons].filter((reason) => !documented.includes(reason) && !HARMLESS.includes(reason))).toEqual(
    [],
  );
});

test("every pending reason and state of Slurm's that is understood has its row", () => {
  const source = readFileSync("src/slurm/reasons.ts", "utf8");
  const patterns = [...source.matchAll(/\[\s*\/(.+)\/(i?),\s*"(?:clears|admin|never|held)"/g)];
  const states = [...source.matchAll(/^ {2}([A-Z_]+): /gm)].map(([, state = ""]) => state);
  const samples = documented.map((word) => word.replaceAll("*", ""));

  expect(patterns.length).toBeGreaterThan(30);
  expect(states).toContain("SUSPENDED");
  const missing = patterns.filter(
    ([, text = "", flags]) => !samples.some((one) => new RegExp(text, flags).test(one)),
  );
  expect(missing.map(([, text]) => text)).toEqual([]);
  expect(states.filter((state) => !documented.includes(state))).toEqual([]);
});
