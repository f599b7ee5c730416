import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shlex";
import type { Fleet, Replica } from "../spec/types.ts";
import { unlessAbsent } from "../system/files.ts";
import { Blocked } from "./blocked.ts";

export function workerFolder(fleet: Fleet, { name, worker }: Replica): string {
  if (worker.dir !== undefined) return worker.dir;
  return worker.repo || worker.cursor ? join(fleet.cursor.workerDirRoot, name) : dirname(fleet.file);
}

/** tmux would silently start the worker somewhere else. */
export function requireFolder(folder: string): void {
  const found = unlessAbsent(() => statSync(folder));
  if (found?.isDirectory()) return;
  throw new Blocked(
    "FolderMissing",
    found
      ? `${folder} is a file, not a folder. Point dir at a folder.`
      : `The folder ${folder} does not exist. Run \`mkdir -p ${quote(folder)}\`, or correct dir in the spec.`,
  );
}
