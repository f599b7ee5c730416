/**
 * What the user wants of a resource.
 * `leave`: it is not in the spec, but may not be removed: the edit is too fresh, or no spec of ours is known to
 * have declared it. It is watched, and nothing is done to it.
 */
export type Wish = "keep" | "stop" | "remove" | "leave";

/** What a command asked of one resource. The machine clears each field once it has complied. */
export interface Asked {
  /** The user named this resource, which permits ending what something else made. */
  asked?: "stop" | "restart";
  /** Do not wait for running steps or a busy agent. */
  force?: boolean;
  /** Try again now, whatever went wrong before. */
  nudged?: boolean;
}

export const COMPLIED = { asked: undefined, force: undefined } satisfies Asked;

export function isUnwanted(wish: Wish): boolean {
  return wish === "stop" || wish === "remove";
}
