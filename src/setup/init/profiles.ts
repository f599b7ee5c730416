import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { listIfPresent, readIfPresent } from "../../system/files.ts";
import { type Found, foundRepo } from "./repos.ts";

/** A profile is a few lines. */
const LARGEST_BYTES = 64 * 1024;

const ASSIGNMENT = /^(?:export |readonly )?([A-Za-z_]\w*)=((?:"[^"]*"|'[^']*'|[^\s"';])*)\s*;?\s*(?:#.*)?$/;
const DEFAULT = /^: +"?\$\{(\w+):?=([^}"]*)\}"?\s*(?:#.*)?$/;
const VARIABLE = /\$(\w+)|\$\{(\w+)(?::?[-=]([^${}]*))?\}/g;
const HOOK =
  /^(?:function +post_clone_hook(?: *\(\))?|post_clone_hook *\(\))\s*\{(?:(.*;)\s*\} *(?:#.*)?$|([^]*?)^\})/m;

/** The usual hook: it enters the checkout, where `postClone` already is, and runs plain commands. */
const PLAIN_HOOK = /^\(\s*cd +"?\$\{?1\}?"? *&& *([\w ./=:&@,+-]+?)\s*\);?$/;

/** Reads the old scripts' `repos/*.sh` as text. Nothing in them is run. */
export function readProfiles(folder: string): { repos: Found[]; skipped: string[] } {
  const result = { repos: [] as Found[], skipped: [] as string[] };
  for (const file of listIfPresent(folder)
    .filter((name) => name.endsWith(".sh"))
    .sort()
    .map((name) => join(folder, name))) {
    const stats = statSync(file, { throwIfNoEntry: false });
    const text = (stats?.isFile() && stats.size <= LARGEST_BYTES && readIfPresent(file)) || "";
    const repo = readProfile(text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"), basename(file, ".sh"));
    if (typeof repo === "string") result.skipped.push(`${file} was left out: ${repo}.`);
    else result.repos.push(repo);
  }
  return result;
}

/** The repo, or why there is none. */
function readProfile(text: string, fileName: string): Found | string {
  const hook = HOOK.exec(text);
  const values = readVariables(hook ? text.replace(hook[0], "") : text);
  const unknown = ["REPO_NAME", "REPO_URL", "REPO_BRANCH"].find(
    (name) => values.has(name) && values.get(name) === undefined,
  );
  if (unknown) return `only running it would tell its ${unknown}`;
  if (!hook && /^[^#\n]*post_clone_hook/m.test(text)) return "its post_clone_hook could not be made out";
  const url = values.get("REPO_URL");
  if (!url) return "it sets no REPO_URL";
  const repo = foundRepo(values.get("REPO_NAME") || fileName, url, values.get("REPO_BRANCH"));
  if (!hook) return repo;

  const body = (hook[1] ?? hook[2] ?? "").trim();
  const known = { REPO_NAME: repo.name, REPO_URL: repo.url, REPO_BRANCH: repo.branch ?? "" };
  const used = Object.entries(known).flatMap(([name, value]) =>
    body.includes(name) ? `${name}=${value}` : [],
  );
  const script = `${hook[0]}\npost_clone_hook "$PWD"\n`;
  return {
    ...repo,
    postClone: PLAIN_HOOK.exec(body)?.[1] ?? [
      ...(used.length > 0 ? ["env", ...used] : []),
      "bash",
      "-ec",
      script,
    ],
  };
}

/** A value is undefined where it depends on a command, a condition or the environment. */
function readVariables(text: string): Map<string, string | undefined> {
  const values = new Map<string, string | undefined>();
  let depth = 0;
  for (const line of text.split("\n").map((one) => one.trim())) {
    if (line.startsWith("#")) continue;
    const [, name, word] = ASSIGNMENT.exec(line) ?? [];
    const [, defaulted, fallback] = DEFAULT.exec(line) ?? [];
    if (name && depth === 0) values.set(name, expand(word ?? "", values));
    else if (defaulted && depth === 0)
      values.set(defaulted, expand(`"\${${defaulted}:-${fallback}}"`, values));
    else for (const [, other = ""] of line.matchAll(/\b(REPO_\w+)=/g)) values.set(other, undefined);
    depth += Number(/^(if|case)\b/.test(line)) - Number(/(^|; *)(fi|esac)\b/.test(line));
  }
  return values;
}

function expand(word: string, values: Map<string, string | undefined>): string | undefined {
  let known = true;
  const expanded = word.replaceAll(
    /'([^']*)'|"([^"]*)"|([^"']+)/g,
    (_, literal?: string, quoted?: string, bare?: string) => {
      if (literal !== undefined) return literal;
      const text = quoted ?? bare ?? "";
      if (/[$`\\]/.test(text.replaceAll(VARIABLE, "")) || text.includes("`")) known = false;
      return text.replaceAll(VARIABLE, (_all, short?: string, braced?: string, fallback?: string) => {
        const name = short ?? braced ?? "";
        const value = values.has(name) ? values.get(name) : (fallback ?? (name === "HOME" ? "~" : undefined));
        if (value === undefined) known = false;
        return value || (fallback ?? "");
      });
    },
  );
  return known ? expanded : undefined;
}
