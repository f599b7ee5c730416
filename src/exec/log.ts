import { closeSync, openSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import prettyMs from "pretty-ms";
import { join as shellLine } from "shlex";
import { withoutSecrets } from "../launch/secrets.ts";
import { makePrivateFolder } from "../state/json.ts";
import { messageOf, UserError } from "../system/errors.ts";
import type { Task } from "./types.ts";

export interface Log {
  copy: (output: Buffer) => void;
  /** Ends the log, and returns the report: the command, its result and the log's path. */
  close(code: number, failure?: string): string;
}

/** Opens a new file, named for the time and the program. */
export function openLog(stateFolder: string, { argv, cwd, env }: Task): Log {
  const began = new Date();
  const folder = join(stateFolder, "exec-logs");
  const program = basename(argv[0])
    .replaceAll(/[^\w.+-]/g, "_")
    .slice(0, 40);
  const file = join(
    folder,
    `${began.toISOString().replaceAll(/[-:]|\.\d+/g, "")}-${program}-${process.pid}.log`,
  );
  const command = withoutSecrets(shellLine(argv), env);
  let descriptor: number;
  try {
    makePrivateFolder(folder);
    descriptor = openSync(file, "a", 0o600);
    writeFileSync(descriptor, `# Command: ${command}\n# Folder: ${cwd}\n# Began: ${began.toISOString()}\n`);
  } catch (error) {
    throw new UserError(`The command did not run, because its log cannot be written: ${messageOf(error)}`);
  }

  let lost: string | undefined;
  let atLineStart = true;
  const copy = (output: Buffer) => {
    try {
      writeFileSync(descriptor, output);
      atLineStart = output.at(-1) === 10;
    } catch (error) {
      // A full disk must not end the command.
      lost = messageOf(error);
    }
  };
  return {
    copy,
    close(code, failure) {
      const took = prettyMs(Date.now() - began.getTime());
      const result = `${code === 0 ? "passed" : "failed"}, exit code ${code}, after ${took}`;
      const footer = [failure, `Ended: ${new Date().toISOString()}`, `Result: ${result}`].filter(Boolean);
      const gap = atLineStart ? "" : "\n";
      copy(Buffer.from(`${gap}${footer.map((line) => `# ${line}\n`).join("")}`));
      closeSync(descriptor);
      return `${gap}Command: ${command}\nResult: ${result}\nLog: ${file}${lost ? ` (incomplete: ${lost})` : ""}`;
    },
  };
}
