import { once } from "node:events";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { quote } from "shlex";
import { replaceFile } from "../../src/state/json.ts";
import { readIfPresent } from "../../src/system/files.ts";

const DOUBLE = resolve("test/support/cursor-double.cjs");

/** Names this node outright, so that the double runs under any PATH. */
const PROGRAM = `#!/bin/sh\nexec ${quote(process.execPath)} ${quote(DOUBLE)} "$@"\n`;

/** `exit` ends it with 0 and `crash` with 1. `hung` answers no request. `print-key` prints CURSOR_API_KEY. */
export type CursorMode =
  | "idle"
  | "busy"
  | "disconnected"
  | "busy-disconnected"
  | "broken-metrics"
  | "hung"
  | "print-key"
  | "exit"
  | "crash";

export interface CursorRun {
  pid: number;
  /** What followed `worker`. */
  args: string[];
  cwd: string;
  port: number;
  pool: boolean;
  hasKey: boolean;
  jobId?: string;
}

/** Steers every double that runs with `home` as its HOME. Workers go by their Cursor name, `slurm-<replica>`. */
export function cursorDouble(home: string) {
  const control = (file: string) => join(home, ".cursor-double", file);
  const authFile = join(home, ".config/cursor/auth.json");
  const set = (file: string, content: string | false) =>
    content === false ? rmSync(file, { force: true }) : replaceFile(file, content);
  const lines = <T>(file: string) =>
    (readIfPresent(control(file)) ?? "")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line) as T);

  return {
    /** Puts `cursor-agent` and `agent` in `bin`, and returns the first. */
    install(bin = join(home, ".local/bin")): string {
      mkdirSync(bin, { recursive: true });
      writeFileSync(join(bin, "cursor-agent"), PROGRAM, { mode: 0o755 });
      symlinkSync("cursor-agent", join(bin, "agent"));
      return join(bin, "cursor-agent");
    },
    /** Steers the run that has started (see `runs`). The next run is idle again. */
    steer: (name: string, mode: CursorMode) => set(control(`${name}.mode`), mode),
    /** Sets the mode that every run of this worker begins in. */
    always: (name: string, mode: CursorMode) => set(control(`${name}.always`), mode),
    /** Each time that this worker got as far as running, oldest first. */
    runs: (name: string) => lines<CursorRun>(`${name}.runs`),
    /** The arguments of every call of the CLI. */
    calls: () => lines<string[]>("calls"),
    logIn: () => set(authFile, "{}"),
    logOut: () => set(authFile, false),
    /** While held, `login` waits as it would for the browser. */
    holdLogin: (held: boolean) => set(control("hold-login"), held && ""),
    /** A build from before `--data-dir`. */
    beOldBuild: () => set(control("old-build"), ""),
  };
}

/** `cut-short` sends a script that would install, then drops the connection before the promised length. */
export type InstallerMode = "works" | "not-found" | "cut-short" | "script-fails";

const INSTALL_SCRIPT = `set -e
mkdir -p "$HOME/.local/bin"
cd "$HOME/.local/bin"
printf %s ${quote(PROGRAM)} >.new
chmod +x .new
mv .new cursor-agent
ln -sf cursor-agent agent
`;

/** Serves, on loopback, a script that installs the double in ~/.local/bin. */
export async function serveInstaller(mode: InstallerMode = "works") {
  let downloads = 0;
  const server = createServer((_request, response) => {
    downloads++;
    if (mode === "not-found") response.writeHead(404).end();
    else if (mode === "script-fails") response.end("echo 'Unsupported architecture' >&2; exit 1\n");
    else if (mode === "works") response.end(INSTALL_SCRIPT);
    else
      response.writeHead(200, { "content-length": 100_000 }).write(INSTALL_SCRIPT, () => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/install`,
    downloads: () => downloads,
    close: () => server.close().closeAllConnections(),
  };
}
