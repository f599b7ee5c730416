import { accessSync, constants, statSync } from "node:fs";
import { resolve } from "node:path";

/** Where the shell would find `program` from the folder `cwd`, or undefined. */
export function which(program: string, env: NodeJS.ProcessEnv, cwd = "."): string | undefined {
  const folders = program.includes("/") ? ["."] : (env.PATH ?? "").split(":");
  return folders.map((folder) => resolve(cwd, folder, program)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
