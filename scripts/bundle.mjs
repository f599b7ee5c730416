import { readFileSync } from "node:fs";
import { resolve } from "node:path";

/** Lets source import a file's text as `./x.sh?raw`, as vitest does. */
const rawText = {
  name: "raw",
  setup(build) {
    build.onResolve({ filter: /\?raw$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.slice(0, -"?raw".length)),
      namespace: "raw",
    }));
    build.onLoad({ filter: /./, namespace: "raw" }, ({ path }) => ({
      contents: readFileSync(path, "utf8"),
      loader: "text",
    }));
  },
};

/** The esbuild options that the product and the scripts share. */
export const bundling = {
  absWorkingDir: resolve(import.meta.dirname, ".."),
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.12",
  plugins: [rawText],
  logLevel: "warning",
};
