import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { xdg } from "../../src/state/paths.ts";
import { which } from "../../src/system/which.ts";

/** The peers are installed here, and are no dependencies of the project. */
const CACHE = join(xdg(process.env, "XDG_CACHE_HOME", ".cache"), "slurm-reconciler-bench");

export function pm2(): Promise<string | undefined> {
  const folder = join(CACHE, "pm2");
  return obtain("pm2", join(folder, "node_modules/.bin/pm2"), [
    "npm",
    "install",
    "--prefix",
    folder,
    "pm2@7",
  ]);
}

export function supervisord(): Promise<string | undefined> {
  const program = which("supervisord", process.env) ?? "/usr/bin/supervisord";
  return obtain("supervisord", program, [
    "apt-get",
    "install",
    "-y",
    "--no-install-recommends",
    "supervisor",
  ]);
}

/** The Python that has it. */
export function daskJobqueue(): Promise<string | undefined> {
  const folder = join(CACHE, "dask");
  const install = ["micromamba", "create", "-y", "-p", folder, "-c", "conda-forge", "dask-jobqueue=0.9"];
  return obtain("dask-jobqueue", join(folder, "bin/python"), install);
}

async function obtain(peer: string, program: string, [installer = "", ...args]: string[]) {
  if (!existsSync(program)) await execa(installer, args, { reject: false, env: { SYSTEMD_OFFLINE: "1" } });
  if (existsSync(program)) return program;
  console.log(`Skipping ${peer}, which could not be installed with: ${installer} ${args.join(" ")}`);
  return undefined;
}
