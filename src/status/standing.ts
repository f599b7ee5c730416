/** How a resource stands with the user and the loop, beside what its machine knows. */
export interface Standing {
  /** The loop may act on it now. */
  tended: boolean;
  /** A spec of this fleet is known to have declared it. */
  declared: boolean;
  hold?: "stop" | "pause" | "down";
}

export function describeHold(name: string, { hold }: Standing) {
  if (hold === "pause") return { reason: "Paused", message: "The fleet is paused until `reconcile resume`." };
  if (hold === "down") return { reason: "Down", message: "The fleet is down. `reconcile` brings it up." };
  return { reason: "Stopped", message: `Stopped until \`reconcile start ${name}\`.` };
}

export function describeLeave({ declared, tended }: Standing): string {
  if (!declared) return "It has this fleet's mark but is not in the spec. `reconcile stop NAME` ends it.";
  return tended
    ? "It is removed once the spec file has stood unchanged for 10 s."
    : "It is no longer in the spec. The next `reconcile` removes it.";
}
