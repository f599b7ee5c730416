// Takes a fresh clone to a built command. It imports no library, since it may have to install them.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

if (!existsSync(join(root, "node_modules/esbuild"))) {
  // `npm install --global` hands its own settings down to this script.
  const local = [
    "--global=false",
    "--location=project",
    `--prefix=${root}`,
    "--include=dev",
    "--dry-run=false",
  ];
  execFileSync("npm", ["ci", ...local, "--ignore-scripts", "--no-audit", "--no-fund"], {
    cwd: root,
    stdio: ["ignore", process.stderr, process.stderr],
  });
}

// A package holds only the chunks of its own build.
if (["pack", "publish"].includes(process.env.npm_command))
  rmSync(join(root, "dist"), { recursive: true, force: true });
await import("./build.mjs");
