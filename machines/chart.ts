import { type AnyMachineSnapshot, type AnyStateMachine, setup, transition } from "xstate";
import type { Answer, Effect } from "./effects.ts";

/** All that a rule may read. The machines keep no context: a state is a name, and the rest is `memory`. */
export interface Situation<Memory = unknown> {
  memory: Memory;
  time: Time;
  /** Set for the one event that carries an effect's result. */
  answer?: Answer;
  /** True for an effect that was tried too recently to be tried again. */
  heldBack: (effect: Effect) => boolean;
}

export interface Time {
  now: number;
  /** Whether `moment` has come. Asking about one that has not is what books the next wake-up. */
  reached(moment: number): boolean;
  /** In [0, 1). */
  jitter(): number;
}

/** One reason to move. Whatever `when` finds is handed to the other parts. */
export interface Rule<S extends Situation, Found> {
  when(situation: S): Found | false | undefined;
  remember?(situation: S, found: Found): Partial<S["memory"]>;
  effect?(situation: S, found: Found): Effect;
  /** The line for the history. A rule without one is routine. */
  say?(situation: S, found: Found): string;
  /** Whether it needs a person. */
  alert?(situation: S, found: Found): boolean;
}

export interface Decision<Memory> {
  reason: string;
  remember?: Partial<Memory>;
  effect?: Effect;
  message?: string;
  alert: boolean;
}

interface ChartEvent<S> {
  type: "look" | Answer["type"];
  situation: S;
}

/** The means to write statecharts over one kind of situation. */
export function chartsOver<S extends Situation>() {
  type Arguments = { event: ChartEvent<S> };

  const xstate = setup({
    types: { events: {} as ChartEvent<S> },
    actions: { decide: (_arguments, _decision: Decision<S["memory"]>) => {} },
  });

  /** Names a rule. The result makes a transition of it: `granted("running")`, or `recheck()` to stay. */
  function rule<Found>(reason: string, parts: Rule<S, Found>) {
    const guard = ({ event: { situation } }: Arguments) => {
      const found = parts.when(situation);
      return !!found && !(parts.effect && situation.heldBack(parts.effect(situation, found)));
    };
    const params = ({ event: { situation } }: Arguments): Decision<S["memory"]> => {
      const found = parts.when(situation) as Found;
      return {
        reason,
        remember: parts.remember?.(situation, found),
        effect: parts.effect?.(situation, found),
        message: parts.say?.(situation, found),
        alert: parts.alert?.(situation, found) ?? false,
      };
    };
    return (target?: string) => ({
      target,
      description: reason,
      guard,
      actions: { type: "decide" as const, params },
    });
  }

  return { createMachine: xstate.createMachine, rule };
}

/** Takes the first transition whose rule holds, if any. Pure: the decision is data for the caller to act on. */
export function decide<S extends Situation>(
  machine: AnyStateMachine,
  state: string,
  situation: S,
): { to: string; decision: Decision<S["memory"]> } | undefined {
  const snapshot = snapshotOf(machine, state);
  const event: ChartEvent<S> = { type: situation.answer?.type ?? "look", situation };
  if (!snapshot.can(event)) return undefined;
  const [next, [action]] = transition(machine, snapshot, event);
  return { to: next.value, decision: action?.params as unknown as Decision<S["memory"]> };
}

const snapshots = new Map<AnyStateMachine, Record<string, AnyMachineSnapshot>>();

/** Having no context, all resources in one state share one snapshot. */
function snapshotOf(machine: AnyStateMachine, state: string): AnyMachineSnapshot {
  let byState = snapshots.get(machine);
  if (byState === undefined) snapshots.set(machine, (byState = {}));
  return (byState[state] ??= machine.resolveState({ value: state, context: {} }));
}
