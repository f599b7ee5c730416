// Bundles the command and all its libraries into dist/, so that it runs with node alone.
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build, transform } from "esbuild";
import { bundling } from "./bundle.mjs";

const root = bundling.absWorkingDir;
const dist = join(root, "dist");

// Each command loads only its own chunks. esbuild splits only ES modules, but Node starts CommonJS some
// 10 ms sooner, so the chunks are converted afterwards.
const settings = {
  ...bundling,
  outdir: dist,
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  write: false,
};
const { outputFiles, metafile } = await build({
  ...settings,
  entryPoints: ["src/cli/main.ts"],
  splitting: true,
  metafile: true,
});

// Each file takes time to load, so all that `exec` or `status` always needs is also built as one.
// The rest stays in the chunks.
const quick = await build({
  ...settings,
  entryPoints: ["src/cli/quick-exec.ts", "src/cli/quick-status.ts"],
  plugins: [...settings.plugins, { name: "chunks", setup: importChunks }],
});

const files = new Map([["LICENSES.txt", licences()]]);
for (const { path, text } of [...outputFiles, ...quick.outputFiles]) {
  const options = { format: "cjs", platform: "node", supported: { "dynamic-import": false } };
  const { code } = await transform(text, { ...options, minifyWhitespace: true, lineLimit: 500 });
  files.set(basename(path), `"use strict";${code}`);
}

// Chunks are named by their content and old ones stay, so a watcher that is running can still load its own.
// The entries go last, so that a command started meanwhile finds a whole build.
mkdirSync(dist, { recursive: true });
const turnOf = ([name]) => ["main.js", "quick-exec.js", "quick-status.js"].indexOf(name);
for (const [name, text] of [...files].sort((a, b) => turnOf(a) - turnOf(b))) {
  writeFileSync(join(dist, `.${process.pid}`), text);
  renameSync(join(dist, `.${process.pid}`), join(dist, name));
}

function importChunks({ onResolve }) {
  onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
    if (kind !== "dynamic-import") return undefined;
    const isIt = ([, { entryPoint = "" }]) => join(root, entryPoint) === join(resolveDir, path);
    const [chunk] = Object.entries(metafile.outputs).find(isIt);
    return { path: `./${basename(chunk)}`, external: true };
  });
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
