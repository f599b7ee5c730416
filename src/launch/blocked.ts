/** Why a worker cannot start yet. docs/troubleshooting.md gives the cause and the fix of each. */
type LaunchReason =
  | "ToolMissing"
  | "ProgramMissing"
  | "ProgramNotExecutable"
  | "FolderMissing"
  | "EnvFileUnreadable"
  | "CursorMissing"
  | "CursorInstallFailed"
  | "CursorBroken"
  | "LoginNeeded"
  | "CloneFailed"
  | "PostCloneFailed"
  | "NotACheckout"
  | "WrongRemote"
  | "PrepareFailed";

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
