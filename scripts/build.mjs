// Bundles the command and all its libraries into dist/, so that it runs with node alone.
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build, transform } from "esbuild";
import { bundling } from "./bundle.mjs";

const root = bundling.absWorkingDir;
const dist = join(root, "dist");

// Each command loads only its own chunks. esbuild splits only ES modules, but Node starts CommonJS some
// 10 ms sooner, so the chunks are converted afterwards.
const { outputFiles, metafile } = await build({
  ...bundling,
  entryPoints: ["src/cli/main.ts"],
  outdir: dist,
  splitting: true,
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
  write: false,
});

const files = new Map([["LICENSES.txt", licences()]]);
for (const { path, text } of outputFiles) {
  const options = { format: "cjs", platform: "node", supported: { "dynamic-import": false } };
  const { code } = await transform(text, { ...options, minifyWhitespace: true, lineLimit: 500 });
  files.set(basename(path), `"use strict";${code}`);
}

// Chunks are named by their content and old ones stay, so a watcher that is running can still load its own.
// The entry goes last, so that a command started meanwhile finds a whole build.
mkdirSync(dist, { recursive: true });
for (const [name, text] of [...files].sort(([a], [b]) => Number(a === "main.js") - Number(b === "main.js"))) {
  writeFileSync(join(dist, `.${process.pid}`), text);
  renameSync(join(dist, `.${process.pid}`), join(dist, name));
}

function licences() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
  );
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
      const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
      return `${name} ${version} (${license})\n\n${file ? readFileSync(join(root, folder, file), "utf8") : ""}`;
    })
    .join("\n\n");
}
