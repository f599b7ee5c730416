export type Request = { timeoutMs: number } & (
  | { kind: "get"; url: string; wantsBody: boolean }
  | { kind: "command"; argv: string[]; cwd: string; env: Record<string, string> }
);

export type Reading =
  | { kind: "response"; status: number; body: string }
  /** The exit code, or the name of the signal. */
  | { kind: "exit"; code: number | string }
  | { kind: "timeout" }
  /** A system error's code, such as ECONNREFUSED. */
  | { kind: "error"; code: string }
  /** The request was not carried out, so this says nothing of the worker. */
  | { kind: "unreached"; cause: string };

/** Carries out a request on this host. Never throws. */
export function sense(request: Request, signal: AbortSignal): Promise<Reading>;
