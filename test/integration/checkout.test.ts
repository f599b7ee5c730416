import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import type { Repo } from "../../src/spec/types.ts";
import { readIfPresent } from "../../src/system/files.ts";
import { which } from "../../src/system/which.ts";
import { blocked, createSite, replica } from "../unit/launch/site.ts";

const CHECKOUT = "workers/w";

/** A site with a real repo, `origin`, whose default branch is `main`. */
function withOrigin(env: NodeJS.ProcessEnv = {}) {
  const site = createSite(env);
  site.write(".gitconfig", "[user]\nname = Test\nemail = test@example.org\n");
  const git = (folder: string, ...args: string[]) =>
    execFileSync("git", args, {
      cwd: site.path(folder),
      env: { HOME: site.home, PATH: site.env.PATH },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const commit = (folder: string, file: string, text: string) => {
    site.write(`${folder}/${file}`, text);
    git(folder, "add", "--force", file);
    git(folder, "commit", "--message", text);
  };
  git(".", "init", "origin");
  git("origin", "symbolic-ref", "HEAD", "refs/heads/main");
  commit("origin", ".gitignore", "ignored");
  commit("origin", "file", "one");
  const worker = (repo: Partial<Repo> = {}, index = 1) =>
    replica({ command: ["cat"], repo: { url: site.path("origin"), ...repo } }, index);
  const read = (file: string) => readIfPresent(site.path(CHECKOUT, file));
  return { ...site, git, commit, worker, read };
}

type Site = ReturnType<typeof withOrigin>;

/** Serves `origin` on loopback to those who give the password. */
async function serveOrigin(site: Site, credentials: string) {
  site.git("origin", "update-server-info");
  const server = createServer((request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(credentials)}`) {
      return void response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    }
    const file = site.path("origin/.git", request.url?.replace(/^\/repo|\?.*/g, "") ?? "");
    return existsSync(file)
      ? void response.end(execFileSync("cat", [file]))
      : void response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}/repo`;
}

test.each([undefined, "develop"])(
  "each replica gets a clone, fast-forwarded at start, of branch %s",
  async (branch) => {
    const site = withOrigin({
      GIT_DIR: "/nowhere",
      GIT_WORK_TREE: "/nowhere",
      GIT_INDEX_FILE: "/nowhere/index",
    });
    if (branch) site.git("origin", "checkout", "-b", branch);
    const postClone: Repo["postClone"] = ["sh", "-c", "git rev-parse --show-toplevel >>ignored"];
    await Promise.all([1, 2].map((index) => site.launch(site.worker({ branch, postClone }, index))));
    expect(readdirSync(site.path("workers")).sort()).toEqual(["w", "w-2"]);
    site.commit("origin", "file", "two");
    if (branch) site.git("origin", "checkout", "main");
    expect(await site.prepare(site.worker({ branch, postClone }))).toMatchObject({
      ready: true,
      note: undefined,
    });
    expect([site.read("file"), site.read("ignored")]).toEqual(["two", `${site.path(CHECKOUT)}\n`]);
  },
);

test.each<[string, string, (site: Site) => unknown]>([
  ["an edit", "local changes", (site) => site.write(`${CHECKOUT}/file`, "mine")],
  ["an untracked file", "local changes", (site) => site.write(`${CHECKOUT}/new`, "mine")],
  [
    "an ignored file that the remote now has",
    "would be overwritten",
    (site) => site.write(`${CHECKOUT}/ignored`, "mine"),
  ],
  ["a commit of its own", "commits that origin/main lacks", (site) => site.commit(CHECKOUT, "file", "mine")],
  ["another branch", "on topic, not main", (site) => site.git(CHECKOUT, "checkout", "-b", "topic")],
  ["a detached head", "on no branch", (site) => site.git(CHECKOUT, "checkout", "--detach")],
  [
    "a remote that is gone",
    "could not be reached",
    (site) => renameSync(site.path("origin"), site.path("gone")),
  ],
])("a checkout with %s starts as it is, and says so", async (_what, note, change) => {
  const site = withOrigin();
  await site.launch(site.worker());
  for (const file of ["file", "new", "ignored"]) site.commit("origin", file, "theirs");
  change(site);
  const state = () => [site.git(CHECKOUT, "rev-parse", "HEAD"), ...["file", "new", "ignored"].map(site.read)];
  const before = state();
  expect(await site.prepare(site.worker())).toMatchObject({
    ready: true,
    note: expect.stringContaining(note),
  });
  expect(state()).toEqual(before);
});

test("a failed postClone is run again in the same checkout, and not after it has succeeded", async () => {
  const site = withOrigin();
  site.write(
    "spec/setup.sh",
    "#!/bin/sh\necho run >>ignored; [ -e mine ] || { echo 'no luck' >&2; exit 1; }",
  );
  const worker = site.worker({ postClone: ["./setup.sh"] });
  expect(await site.prepare(worker)).toEqual(blocked("PostCloneFailed", "no luck"));
  site.write(`${CHECKOUT}/mine`, "mine");
  await site.launch(worker);
  await site.launch(worker);
  expect([site.read("ignored"), site.read("mine")]).toEqual(["run\nrun\n", "mine"]);
});

test("a clone that is cut short leaves no checkout, and the next one clears up after it", async () => {
  const site = withOrigin();
  site.write(
    "bin/git",
    `#!/bin/sh\n${which("git", process.env)} "$@" || exit\n[ -e ~/go ] || { touch ~/cloned; sleep 100; }`,
  );
  const callOff = new AbortController();
  const preparation = site.prepare(site.worker(), undefined, callOff.signal);
  await expect.poll(() => existsSync(site.path("cloned"))).toBe(true);
  callOff.abort();
  expect(await preparation).toMatchObject({ reason: "Interrupted" });
  expect(readdirSync(site.path("workers"))).toEqual([]);
  site.write("workers/.w.cloning-killed/checkout/file", "half");
  site.write("go", "");
  await site.launch(site.worker());
  expect(readdirSync(site.path("workers"))).toEqual(["w"]);
});

test("someone else's checkout is used, under any remote's name, and postClone is not run over it", async () => {
  const site = withOrigin();
  site.git(".", "clone", "--origin=upstream", `file://${site.path("origin")}`, CHECKOUT);
  site.commit("origin", "file", "two");
  await site.launch(site.worker({ postClone: ["touch", "ran"] }));
  expect([site.read("file"), site.read("ran")]).toEqual(["two", undefined]);
});

test("replicas that share an empty dir get one clone", async () => {
  const site = withOrigin();
  mkdirSync(site.path(CHECKOUT), { recursive: true });
  const { worker } = site.worker({ postClone: ["sh", "-c", "echo run >>ignored"] });
  await Promise.all(
    [1, 2, 3].map((index) => site.launch(replica({ ...worker, dir: site.path(CHECKOUT) }, index))),
  );
  expect(site.read("ignored")).toBe("run\n");
});

test("a missing branch, a folder of other things and a checkout of another repo are each said plainly", async () => {
  const site = withOrigin();
  expect(await site.prepare(site.worker({ branch: "nope" }))).toEqual(
    blocked("CloneFailed", "branch nope not found"),
  );
  site.write(`${CHECKOUT}/mine`, "mine");
  expect(await site.prepare(site.worker())).toEqual(blocked("NotACheckout", site.path(CHECKOUT)));
  site.git(".", "init", ".");
  mkdirSync(site.path(CHECKOUT, ".git"));
  expect(await site.prepare(site.worker())).toEqual(blocked("NotACheckout", "git cannot use"));
  site.git(CHECKOUT, "init");
  site.git(CHECKOUT, "remote", "add", "origin", "/srv/other");
  expect(await site.prepare(site.worker())).toEqual(
    blocked("WrongRemote", "/srv/other", site.path("origin")),
  );
  expect(site.read("mine")).toBe("mine");
});

test.each([
  ["me:hunter%402", "me:hunter@2"],
  ["hunter2", "hunter2:"],
])("the credentials %s in a URL work, and are in no argv, config or message", async (written, sent) => {
  const site = withOrigin();
  site.write("bin/git", `#!/bin/sh\nGIT_TRACE=$HOME/trace exec ${which("git", process.env)} "$@"`);
  const address = await serveOrigin(site, sent);
  const refused = await site.prepare(site.worker({ url: `http://me:hunter3@${address}` }));
  expect(refused).toEqual(blocked("CloneFailed", "Authentication failed"));
  const worker = site.worker({ url: `http://${written}@${address}` });
  await site.launch(worker);
  site.commit("origin", "file", "two");
  site.git("origin", "update-server-info");
  await site.launch(worker);
  expect(site.read("file")).toBe("two");
  const trace = readIfPresent(site.path("trace"));
  expect(trace).toContain("remote-http");
  expect(JSON.stringify([refused, trace, site.read(".git/config")])).not.toContain("hunter");
});

test("git asks no one for a password", async () => {
  const site = withOrigin();
  const askpass = site.write("askpass", "#!/bin/sh\ntouch ~/asked");
  const { worker } = site.worker({ url: `http://${await serveOrigin(site, "me:secret")}` });
  const preparation = await site.prepare(
    replica({ ...worker, env: { GIT_ASKPASS: askpass, SSH_ASKPASS: askpass } }),
  );
  expect(preparation).toEqual(blocked("CloneFailed", "prompts disabled"));
  expect(existsSync(site.path("asked"))).toBe(false);
});
