import { isUtf8 } from "node:buffer";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { codeOf, isUserError, messageOf } from "../system/errors.ts";
import { buildFleet } from "./fleet.ts";
import { MAX_FILE_BYTES } from "./limits.ts";
import { type Problem, refuseAll } from "./problems.ts";
import { refuse } from "./refuse.ts";
import { parseSyntax } from "./syntax.ts";
import { isMapping, Tree } from "./tree.ts";
import type { Fleet } from "./types.ts";

const NOT_UTF8 = "This is not UTF-8 text. Save the file as UTF-8.";
const EMPTY = 'The spec is empty. Declare allocations or workers; for an empty fleet, write "workers: {}".';
const NOT_A_MAPPING = 'This is not a spec. It starts with a key, such as "allocations:" or "workers:".';

/** Throws a `UserError` that lists every problem as `file:line:column: cause. Remedy.` */
export function loadSpec(file: string, env: NodeJS.ProcessEnv): Fleet {
  const { bytes, realFile } = read(file);
  const text = bytes.toString("utf8");
  if (!isUtf8(bytes)) refuseAll([{ offset: text.indexOf("\uFFFD"), message: NOT_UTF8 }], text, file);
  return parse(text, file, realFile, env);
}

/** Reads `text` as if it were saved as `file`, which need not exist. */
export function parseSpec(text: string, file: string, env: NodeJS.ProcessEnv): Fleet {
  checkSize(Buffer.byteLength(text), file);
  return parse(text, file, resolve(file), env);
}

function parse(source: string, file: string, realFile: string, env: NodeJS.ProcessEnv): Fleet {
  const text = source.replace(/^\uFEFF/, "").replaceAll(/\r\n?/g, "\n");
  const fail = (problems: Problem[]) => refuseAll(problems, text, file);
  if (text.includes("\0")) {
    return fail([
      { offset: text.indexOf("\0"), message: "This is a NUL byte. Remove it, and save the file as UTF-8." },
    ]);
  }
  const syntax = parseSyntax(text);
  if ("problem" in syntax) return fail([syntax.problem]);
  const tree = new Tree(syntax.root);
  if (!tree.whole) return fail(tree.problems);
  if (!isMapping(tree.value)) {
    return fail([
      tree.value
        ? { offset: syntax.root?.range[0] ?? 0, message: NOT_A_MAPPING }
        : { offset: 0, message: EMPTY },
    ]);
  }

  const problems = [...tree.problems];
  const fleet = buildFleet(tree.value, realFile, env, (path, message, part) => {
    problems.push({ offset: tree.offsetOf(path, part), path, message });
  });
  return problems.length > 0 ? fail(problems) : fleet;
}

function read(file: string): { bytes: Buffer; realFile: string } {
  try {
    const stats = statSync(file);
    // Reading a pipe would block the watcher, and could not be done a second time.
    if (!stats.isFile()) refuse(`${file}: This is not a regular file. Name the spec's own file with -f.`);
    checkSize(stats.size, file);
    return { bytes: readFileSync(file), realFile: realpathSync(file) };
  } catch (error) {
    if (isUserError(error)) throw error;
    if (codeOf(error) === "ENOENT") {
      refuse(`${file}: There is no such file. Name a spec with -f, or write one with "reconcile init".`);
    }
    return refuse(`${file}: It cannot be read (${messageOf(error)}). Check its path and permissions.`);
  }
}

function checkSize(bytes: number, file: string): void {
  if (bytes <= MAX_FILE_BYTES) return;
  refuse(
    `${file}: It is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB. Check that it is the spec, or split the fleet.`,
  );
}
