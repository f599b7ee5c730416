import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readProfiles } from "../../../src/setup/init/profiles.ts";

const URL = "https://example.invalid/org/app.git";

function read(text: string) {
  const folder = mkdtempSync(join(tmpdir(), "profiles-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "file.sh"), text);
  return readProfiles(folder);
}

test.for([
  [
    `REPO_NAME="app"\nREPO_URL="${URL}"\nREPO_BRANCH="\${REPO_BRANCH:-main}"`,
    { name: "app", branch: "main" },
  ],
  [`\uFEFFexport REPO_URL='${URL}' # ours\r\n: "\${REPO_BRANCH:=dev}"\r\n`, { name: "file", branch: "dev" }],
  ["ORG=org\nREPO_NAME=app\nREPO_URL=https://example.invalid/$ORG/${REPO_NAME}.git", { name: "app" }],
  [`REPO_NAME=my.app\nREPO_URL=${URL.replace("//", "//me:token@")}`, { name: "my-app" }],
  [`REPO_URL=${URL}\n# post_clone_hook() { (cd "$1" && make); }`, { name: "file" }],
  [
    `REPO_URL=${URL}\npost_clone_hook() { (cd "$1" && git submodule update --init); }`,
    { name: "file", postClone: "git submodule update --init" },
  ],
] as const)("reads %j", ([text, wanted]) => {
  expect(read(text)).toEqual({ repos: [{ url: URL, ...wanted }], skipped: [] });
});

test.for([
  ["REPO_NAME=app", "sets no REPO_URL"],
  ["REPO_URL=$(cat url)", "its REPO_URL"],
  ['REPO_URL="`cat url`"', "its REPO_URL"],
  ['REPO_URL="https://$TOKEN@example.invalid/app"', "its REPO_URL"],
  [`REPO_URL=${URL}\nif [ -d x ]; then\n  REPO_BRANCH=a\nfi`, "its REPO_BRANCH"],
  [`REPO_URL=${URL}\n[ -d x ] && REPO_URL=other`, "its REPO_URL"],
  [`REPO_URL=${URL}\npost_clone_hook() ( make )`, "post_clone_hook"],
])("leaves out %j", ([text = "", cause = ""]) => {
  expect(read(text)).toEqual({ repos: [], skipped: [expect.stringContaining(cause)] });
});
