import { expect, test } from "vitest";
import { repoIdentity } from "../../../src/checkout/remote.ts";

test.each([
  "https://example.org/Org/Repo.git",
  "https://me:p@ss@example.org:8443/org/repo/",
  "git@example.org:org/repo.git",
  "ssh://git@example.org:22/org/repo",
])("%s is one repo with its other spellings", (url) => {
  expect(repoIdentity(url, "/")).toBe("example.org/org/repo");
});

test.each(["/srv/no/repo.git", "file:///srv/no/repo", "../repo/.git"])(
  "%s is one folder with its other spellings",
  (url) => {
    expect(repoIdentity(url, "/srv/no/spec")).toBe("/srv/no/repo");
  },
);
