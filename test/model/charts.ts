import type { AnyStateMachine } from "xstate";
import { allocationMachine } from "../../machines/allocation.ts";
import { handoverMachine } from "../../machines/handover.ts";
import { renewalMachine } from "../../machines/renewal.ts";
import { requestMachine } from "../../machines/request.ts";
import { workerMachine } from "../../machines/worker.ts";
import type { Transition } from "../../src/reconciler/world.ts";

export const MACHINES: AnyStateMachine[] = [
  allocationMachine,
  requestMachine,
  renewalMachine,
  handoverMachine,
  workerMachine,
];

export type Edge = Pick<Transition, "machine" | "from" | "event" | "reason" | "to">;

/** Every transition that a machine defines, in the order in which they are tried. */
export function edgesOf(machine: AnyStateMachine): Edge[] {
  return Object.values(machine.states).flatMap((state) =>
    [...state.transitions.values()].flat().map(({ eventType, description = "", target }) => ({
      machine: machine.id,
      from: state.key,
      event: eventType,
      reason: description,
      to: target?.[0]?.key ?? state.key,
    })),
  );
}

export function nameOf({ machine, from, event, reason, to }: Edge): string {
  return `${machine}: ${from} → ${to} on ${event}, ${reason}`;
}
