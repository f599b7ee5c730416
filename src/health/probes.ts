import { metricsUrl, readMetrics } from "../cursor/metrics.ts";
import type { Health } from "../launch/types.ts";
import type { Argv } from "../spec/types.ts";
import { SECOND } from "../system/clock.ts";
import type { Reading, Request } from "./sense.mjs";

/** Long enough for a loaded login node; a probe that needs more has found something wrong. */
const PROBE_LIMIT_MS = 10 * SECOND;

/** What the shell exits with where it cannot run, or cannot find, a program. */
const NOT_RUN = new Set<number | string>([126, 127]);

/** Failures of the prober's own, which say nothing of the worker. */
const OUR_FAULT = /^(EMFILE|ENFILE|ENOMEM|ENOBUFS|EAI_AGAIN|ERR_INVALID_.*)$/;

/** What to ask where the worker runs, and what the answer means. */
export interface Probe {
  request: Request;
  judge(reading: Reading): Health;
}

export function cursorProbe(port: number): Probe {
  return {
    request: { kind: "get", url: metricsUrl(port), wantsBody: true, timeoutMs: PROBE_LIMIT_MS },
    judge: (reading) =>
      reading.kind === "response" && reading.status === 200
        ? readMetrics(reading.body)
        : { state: "unknown", detail: `Cursor's metrics on port ${port}: ${inWords(reading)}` },
  };
}

export function httpProbe(url: string): Probe {
  return {
    request: { kind: "get", url, wantsBody: false, timeoutMs: PROBE_LIMIT_MS },
    judge(reading) {
      if (reading.kind === "response" && reading.status >= 200 && reading.status < 400)
        return { state: "idle" };
      const isUnknown =
        reading.kind === "unreached" || (reading.kind === "error" && OUR_FAULT.test(reading.code));
      return { state: isUnknown ? "unknown" : "failing", detail: `health.http: ${inWords(reading)}` };
    },
  };
}

export function commandProbe(argv: Argv, cwd: string, env: Record<string, string>): Probe {
  return {
    request: { kind: "command", argv, cwd, env, timeoutMs: PROBE_LIMIT_MS },
    judge(reading) {
      if (reading.kind === "exit" && reading.code === 0) return { state: "idle" };
      const ran = reading.kind === "timeout" || (reading.kind === "exit" && !NOT_RUN.has(reading.code));
      return ran
        ? { state: "failing", detail: `health.command: ${inWords(reading)}` }
        : { state: "unknown", detail: `health.command could not be run: ${inWords(reading)}` };
    },
  };
}

function inWords(reading: Reading): string {
  switch (reading.kind) {
    case "response":
      return `status ${reading.status}`;
    case "exit":
      return typeof reading.code === "number" ? `exit code ${reading.code}` : `killed by ${reading.code}`;
    case "timeout":
      return `no answer in ${PROBE_LIMIT_MS / SECOND} s`;
    case "error":
      return reading.code === "ECONNREFUSED" ? "connection refused" : reading.code;
    case "unreached":
      return reading.cause;
  }
}
