export const EXIT = { done: 0, failed: 1, usage: 2, execFailed: 125 } as const;

/** A failure whose message is all that the user needs: it is printed without a stack. */
export class UserError extends Error {
  override name = "UserError";

  constructor(
    message: string,
    readonly exitCode: number = EXIT.failed,
  ) {
    super(message);
  }
}

/** By name, since each quick entry holds a copy of the class. */
export function isUserError(error: unknown): error is UserError {
  return error instanceof Error && error.name === "UserError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What a command says as it fails. A failed system call, as on a full disk, names its own cause. */
export function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if ("syscall" in error && error.syscall === "uv_cwd")
    return "The current folder is gone. Change to another.";
  return isUserError(error) || "syscall" in error ? error.message : `reconcile has a bug: ${error.stack}`;
}

/** The `ENOENT` or the like of a failed system call. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}
