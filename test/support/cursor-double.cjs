#!/usr/bin/env node
// Stands in for Cursor's CLI, from its documentation. cursor-double.ts installs and steers it.
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const { createHash } = require("node:crypto");
const path = require("node:path");
const { parseArgs } = require("node:util");

const { env } = process;
const control = path.join(env.HOME, ".cursor-double");
const authFile = path.join(env.HOME, ".config/cursor/auth.json");
const isOld = fs.existsSync(path.join(control, "old-build"));
const STEERING_POLL_MS = 20;

const text = { type: "string" };
const WORKER_FLAGS = {
  name: text,
  "worker-dir": text,
  ...(isOld ? {} : { "data-dir": text }),
  "management-addr": text,
  "idle-release-timeout": text,
  label: { ...text, multiple: true },
  "labels-file": text,
  "api-key": text,
  "auth-token-file": text,
  pool: { type: "boolean" },
  "pool-name": text,
  verbose: { type: "boolean" },
  help: { type: "boolean", short: "h" },
};

const [command, ...args] = process.argv.slice(2);
fs.mkdirSync(control, { recursive: true });
fs.appendFileSync(path.join(control, "calls"), `${JSON.stringify(process.argv.slice(2))}\n`);

if (command === "worker") worker();
else if (command === "status") status();
else if (command === "login") login();
else if (command === "logout") fs.rmSync(authFile, { force: true });
else if (command === "--version") console.log(isOld ? "2026.06.01-double" : "2026.11.19-double");
else if (command === "--help")
  console.log("Usage: agent [command]\n\nStart the Cursor Agent\n\n  worker, status, login, logout");
else fail(`error: unknown command '${command}'`);

function status() {
  const isAuthenticated = fs.existsSync(authFile);
  if (args.includes("json")) console.log(JSON.stringify({ isAuthenticated }, null, 2));
  else console.log(isAuthenticated ? "Logged in" : "Not logged in");
}

function login() {
  console.log("Open this link to log in: http://127.0.0.1/login");
  const timer = setInterval(() => {
    if (fs.existsSync(path.join(control, "hold-login"))) return;
    clearInterval(timer);
    write(authFile, "{}");
    console.log("Logged in");
  }, STEERING_POLL_MS);
}

function worker() {
  const { values: flags, positionals } = attempt(
    () => parseArgs({ args, options: WORKER_FLAGS, allowPositionals: true }),
    (error) => fail(`error: ${error.message}`),
  );
  if (flags.help) {
    const lines = Object.keys(WORKER_FLAGS).map((flag) => `  --${flag}`);
    return console.log(
      ["Usage: agent worker [options] start", "", "Run a Cursor worker", ...lines].join("\n"),
    );
  }
  if (positionals.join() !== "start") fail("error: expected the command 'start'");
  if (flags.label && (flags["labels-file"] || env.CURSOR_WORKER_LABELS_FILE)) {
    fail("error: --label cannot be used with --labels-file");
  }
  if (!fs.existsSync(flags["worker-dir"] ?? ".")) fail("error: the worker directory does not exist");
  const token = flags["auth-token-file"] && read(flags["auth-token-file"]);
  if (!(flags["api-key"] || env.CURSOR_API_KEY || token || fs.existsSync(authFile))) {
    fail("Authentication required for worker mode.");
  }
  if (isOld) return manage(flags);
  // An abstract socket is a lock that the kernel lets go of, however the process ends.
  const dataDir = path.resolve(flags["data-dir"] ?? path.join(env.HOME, ".local/share/cursor-agent"));
  net
    .createServer()
    .on("error", () => fail("another worker daemon is already running for this data dir"))
    .listen(`\0cursor-double-${createHash("sha1").update(dataDir).digest("hex")}`, () => manage(flags));
}

function manage(flags) {
  const name = flags.name ?? "worker";
  const steering = path.join(control, `${name}.mode`);
  // Each run begins connected and idle, unless a test has asked for more.
  const lasting = () => read(path.join(control, `${name}.always`));
  fs.rmSync(steering, { force: true });
  const mode = () => read(steering) || lasting() || "idle";
  const address = flags["management-addr"];
  if (address === undefined) return serve(name, flags, mode);
  const [host, port] = address.split(":");
  http
    .createServer((request, response) => answer(request.url, mode(), response))
    .on("error", (error) => fail(`Failed to start the management server: ${error.code}`))
    .listen(Number(port), host || undefined, () => serve(name, flags, mode));
}

function serve(name, flags, mode) {
  const run = {
    pid: process.pid,
    args,
    cwd: process.cwd(),
    port: Number(flags["management-addr"]?.split(":")[1]),
    pool: Boolean(flags.pool || flags["pool-name"] || env.CURSOR_WORKER_POOL_NAME),
    hasKey: Boolean(env.CURSOR_API_KEY),
    jobId: env.SLURM_JOB_ID,
  };
  process.on("SIGTERM", () => process.exit(0));
  fs.appendFileSync(path.join(control, `${name}.runs`), `${JSON.stringify(run)}\n`);
  console.log("Worker is now running");
  const releaseMs = 1000 * Number(flags["idle-release-timeout"] ?? 3600);
  let idleSince = Date.now();
  let last;
  setInterval(() => {
    const now = mode();
    if (now.startsWith("busy")) idleSince = Date.now();
    if (now === "exit" || (releaseMs > 0 && Date.now() - idleSince > releaseMs)) process.exit(0);
    if (now === "crash") fail("Error: the worker crashed");
    if (now === "print-key" && last !== now) console.log(`key: ${env.CURSOR_API_KEY}`);
    last = now;
  }, STEERING_POLL_MS);
}

function answer(path, mode, response) {
  if (mode === "hung") return;
  const connected = !mode.endsWith("disconnected");
  const claimed = mode.startsWith("busy");
  const gauge = (name, on) =>
    `# TYPE cursor_self_hosted_worker_${name} gauge\ncursor_self_hosted_worker_${name} ${Number(on)}\n`;
  const [status, body] = {
    "/healthz": [200, '{"status":"ok"}'],
    "/readyz": [connected && !claimed ? 200 : 503, JSON.stringify({ connected, claimed })],
    "/metrics":
      mode === "broken-metrics"
        ? [500, ""]
        : [200, gauge("connected", connected) + gauge("session_active", claimed)],
  }[path] ?? [404, ""];
  response.writeHead(status).end(body);
}

function read(file) {
  return attempt(
    () => fs.readFileSync(file, "utf8").trim(),
    () => "",
  );
}

function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

function attempt(action, otherwise) {
  try {
    return action();
  } catch (error) {
    return otherwise(error);
  }
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
