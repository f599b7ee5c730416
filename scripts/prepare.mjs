// Takes a fresh clone to a built command. It imports no library, since it may have to install them.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

// To prepare a git URL, `npm install --global` first links its scratch clone into the global folder. It would then
// unpack the package through that link and delete the clone, so the link is made a folder again.
const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global_prefix: prefix = "" } = process.env;
const installed = join(prefix, "lib/node_modules/slurm-reconciler");
if (fromGit && existsSync(installed) && realpathSync(installed) === root) {
  rmSync(installed);
  mkdirSync(installed);
}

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
