/** Every reason for which a worker cannot start yet, and what it means. */
export const LAUNCH_REASONS = {
  ToolMissing: "tmux, git, srun, curl or bash is not on PATH",
  ProgramMissing: "the worker's program was not found",
  ProgramNotExecutable: "the worker's program is not an executable file",
  FolderMissing: "the worker's folder does not exist",
  EnvFileUnreadable: "envFile is missing or cannot be read",
  CursorMissing: "the Cursor CLI is missing, and cursor.install is false",
  CursorInstallFailed: "the Cursor CLI could not be downloaded or installed",
  CursorBroken: "the Cursor CLI is there, but does not run",
  LoginNeeded: "Cursor has no key, token file or stored login",
  CloneFailed: "the repo could not be cloned",
  PostCloneFailed: "repo.postClone failed",
  NotACheckout: "the worker's folder holds something that is not a git checkout",
  WrongRemote: "the worker's folder is a checkout of another repo",
  Interrupted: "the preparation was called off",
  PrepareFailed: "something else failed, such as a full disk",
} as const;

export type LaunchReason = keyof typeof LAUNCH_REASONS;

/** Ends a preparation. The message gives the cause and the remedy. */
export class Blocked extends Error {
  override name = "Blocked";

  constructor(
    readonly reason: LaunchReason,
    message: string,
  ) {
    super(message);
  }
}
