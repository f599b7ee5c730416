import { parseSpec } from "../../../src/spec/load.ts";
import { isUserError } from "../../../src/system/errors.ts";

export const ENV = { HOME: "/home/me" };

/** For fast-check, so that a failure can be replayed. */
export const SEEDED = { seed: 20_270_102, numRuns: 300 };

export const parse = (text: string) => parseSpec(text, "/specs/r.yaml", ENV);
export const allocation = (fields: string) => parse(`allocations:\n  a: {${fields}}`).allocations[0]!;
export const worker = (fields: string) => parse(`workers:\n  w: {${fields}}`).workers[0]!;

/** The message of the usage error that `action` must throw. */
export function refusal(action: () => unknown): string {
  try {
    action();
  } catch (error) {
    if (isUserError(error) && error.exitCode === 2) return error.message.replaceAll("/specs/", "");
    throw error;
  }
  throw new Error("Expected a refusal, but the input was accepted.");
}
