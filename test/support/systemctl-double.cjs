// Stands in for `systemctl --user`: it really runs a unit's ExecStart, read by the rules of systemd.service(5).
const { spawn } = require("node:child_process");
const { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } = require("node:fs");
const { hostname } = require("node:os");

const [root, ...args] = process.argv.slice(2);
const [verb, unit] = args.filter((word) => !word.startsWith("--"));
const { HOME } = process.env;
const folder = `${HOME}/.config/systemd/user`;
const link = `${folder}/default.target.wants/${unit}`;
const pidFile = `${root}/unit-pid`;

if (!args.includes("--user")) throw new Error("Only the user's own systemd may be asked.");
if (verb === "show-environment") console.log(`HOME=${HOME}`);
if (verb === "enable" && !existsSync(link)) {
  mkdirSync(`${folder}/default.target.wants`, { recursive: true });
  symlinkSync(`${folder}/${unit}`, link);
}
if (verb === "disable") rmSync(link, { force: true });
if (verb === "stop" || (verb === "disable" && args.includes("--now"))) stop();
if (verb === "start" && !mainPid() && setting("ConditionHost") === hostname()) start();

function start() {
  const [program, ...words] = Array.from(
    setting("ExecStart").matchAll(/"((?:\\.|[^"\\])*)"|(\S+)/g),
    ([, quoted, bare]) =>
      (quoted ?? bare)
        .replaceAll(/\\(.)/g, "$1")
        .replaceAll(/%(.)/g, (_, letter) => (letter === "%" ? "%" : "SPECIFIER"))
        .replaceAll(/\$(\$|\{\w+\})/g, (_, name) => (name === "$" ? "$" : "")),
  );
  const child = spawn(program, words, {
    env: { HOME, PATH: "/usr/bin:/bin" },
    detached: true,
    stdio: "ignore",
  });
  writeFileSync(pidFile, String(child.pid));
  child.unref();
}

function stop() {
  if (setting("KillMode") !== "process") throw new Error("This would kill the unit's whole cgroup.");
  const pid = mainPid();
  if (pid) process.kill(pid, "SIGTERM");
}

function mainPid() {
  const pid = existsSync(pidFile) && Number(readFileSync(pidFile, "utf8"));
  return pid > 0 && existsSync(`/proc/${pid}/cwd`) && pid;
}

function setting(key) {
  return new RegExp(`^${key}=(.*)$`, "m").exec(readFileSync(`${folder}/${unit}`, "utf8"))?.[1];
}
