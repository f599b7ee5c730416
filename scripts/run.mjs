// Runs a TypeScript program of this repository on Node 20: node scripts/run.mjs FILE [ARGS…]
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { bundling } from "./bundle.mjs";

const [entry] = process.argv.splice(2, 1);
const outfile = join(bundling.absWorkingDir, "node_modules/.cache/run", `${entry.replaceAll("/", "-")}.mjs`);
await build({ ...bundling, entryPoints: [entry], outfile, packages: "external", sourcemap: "inline" });
process.setSourceMapsEnabled(true);
await import(pathToFileURL(outfile).href);
