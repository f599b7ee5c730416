// This file runs both in the watcher and, sent as text, on compute nodes: it imports only Node's own modules.
import { spawn } from "node:child_process";
import { setMaxListeners } from "node:events";
import http from "node:http";
import https from "node:https";
import { createInterface } from "node:readline";

/** Cursor's metrics are a few kilobytes. */
const LONGEST_BODY = 256 * 1024;

export async function sense(request, signal) {
  const limit = new AbortController();
  const end = () => limit.abort();
  const timer = setTimeout(end, request.timeoutMs);
  signal.addEventListener("abort", end);
  try {
    signal.throwIfAborted();
    const ended = new Promise((_, reject) => limit.signal.addEventListener("abort", reject));
    return await Promise.race([ended, { get, command }[request.kind](request, limit.signal)]);
  } catch (error) {
    if (signal.aborted) return { kind: "unreached", cause: "the probe was called off" };
    // Only the code: a message may quote a URL or an argument.
    return limit.signal.aborted
      ? { kind: "timeout" }
      : { kind: "error", code: String(error.code ?? error.name) };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", end);
  }
}

/** Answers each line of stdin on stdout, and ends with stdin. */
export function serve() {
  const closed = new AbortController();
  setMaxListeners(0, closed.signal);
  process.stdout.on("error", () => closed.abort());
  createInterface({ input: process.stdin })
    .on("close", () => closed.abort())
    .on("line", (line) => {
      const { id, request } = JSON.parse(line);
      // The step's own variables, such as SLURM_JOB_ID, lie under the worker's.
      const env = { ...process.env, ...request.env };
      void sense({ ...request, env }, closed.signal).then((reading) =>
        process.stdout.write(`\n${JSON.stringify({ id, reading })}\n`),
      );
    });
}

async function get({ url, wantsBody }, signal) {
  const client = new URL(url).protocol === "https:" ? https : http;
  const response = await new Promise((resolve, reject) => {
    client.get(url, { agent: false, signal }, resolve).on("error", reject);
  });
  let body = "";
  for await (const chunk of wantsBody ? response.setEncoding("utf8") : []) {
    body += chunk;
    if (body.length > LONGEST_BODY) throw Object.assign(new Error("too long"), { code: "EMSGSIZE" });
  }
  response.destroy();
  return { kind: "response", status: response.statusCode, body };
}

/** Its output is dropped unread: it has no bound, and may hold secrets. */
function command({ argv: [program, ...args], cwd, env }, signal) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env, stdio: "ignore", detached: true });
    child
      .on("error", reject)
      .on("exit", (code, killedBy) => resolve({ kind: "exit", code: code ?? killedBy }));
    const { pid } = child;
    if (pid) signal.addEventListener("abort", () => send(-Number(pid), "SIGKILL"));
  });
}

function send(pid, signal) {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended by itself.
  }
}
