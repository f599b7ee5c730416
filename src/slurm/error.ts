/** Slurm gave no answer that can be trusted. It says nothing about any job. */
export class SlurmError extends Error {
  override name = "SlurmError";

  constructor(
    message: string,
    /** `missing`: the command is not on PATH. */
    readonly kind: "missing" | "unreachable" | "garbled",
  ) {
    super(message);
  }
}
