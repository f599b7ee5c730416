import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { quote } from "shlex";
import type { Argv, Fleet } from "../spec/types.ts";
import { which } from "../system/which.ts";
import { Blocked } from "./blocked.ts";

/** A relative program is the one beside the spec where there is one, and is else left to the worker's folder. */
export function besideSpec(fleet: Fleet, [program, ...args]: Argv): Argv {
  // A command written as one string must run whatever the worker's PATH is.
  if (program === "sh") return ["/bin/sh", ...args];
  const beside = resolve(dirname(fleet.file), program);
  return [program.includes("/") && existsSync(beside) ? beside : program, ...args];
}

export function requireProgram(fleet: Fleet, program: string, env: NodeJS.ProcessEnv, folder: string): void {
  if (which(program, env, folder)) return;
  if (!program.includes("/")) {
    const isLocal = [dirname(fleet.file), folder].some((place) => which(`./${program}`, env, place));
    const remedy = isLocal ? `Write it as ./${program}` : "Install it, or give its full path in command";
    throw new Blocked("ProgramMissing", `${program} is not on the worker's PATH. ${remedy}.`);
  }
  const file = resolve(folder, program);
  if (!existsSync(file)) {
    const places = new Set([resolve(dirname(fleet.file), program), file]);
    throw new Blocked(
      "ProgramMissing",
      `There is no program at ${[...places].join(" or ")}. Put it there, or correct command in the spec.`,
    );
  }
  throw new Blocked(
    "ProgramNotExecutable",
    statSync(file).isDirectory()
      ? `${file} is a folder, not a program. Correct command in the spec.`
      : `${file} is not executable. Run \`chmod +x ${quote(file)}\`.`,
  );
}

/** Where one of the tools that we run ourselves is. */
export function requireTool(tool: string, purpose: string, env: NodeJS.ProcessEnv): string {
  const file = which(tool, env);
  if (file !== undefined) return file;
  throw new Blocked(
    "ToolMissing",
    `${tool} is not on PATH, and is needed ${purpose}. Install it, or load its module and start the watcher again.`,
  );
}
