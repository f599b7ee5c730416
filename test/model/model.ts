import { createMachine } from "xstate";
import { adjacencyMapToArray, getAdjacencyMap, getShortestPaths } from "xstate/graph";
import type { Scene, WrittenSpec } from "./scene.ts";
import type { Sight, Tally } from "./sight.ts";

/** What a user should see, written from the manual. It knows nothing of the machines that it tests. */
export interface Model<State extends string = string, Event extends string = string> {
  id: string;
  spec: WrittenSpec;
  /** Prepares the world, before the watcher starts. */
  given?(scene: Scene): unknown;
  /** What the world or the user can do. */
  events: Record<Event, (scene: Scene) => unknown>;
  initial: NoInfer<State>;
  states: Record<State, ModelState<NoInfer<State>, NoInfer<Event>>>;
}

export interface ModelState<State extends string = string, Event extends string = string> {
  /** A part that is left out must be empty. */
  shows: Partial<Sight>;
  /** Somewhere in the status's messages. */
  says?: RegExp;
  /** It lasts only as long as the watcher that reached it. */
  fleeting?: boolean;
  on: Partial<Record<Event, State | [State, Cost]>>;
}

/** What the loop does in answer to an event: exactly so often, or within a range. Left out, never. */
export type Cost = Partial<Record<keyof Tally, number | [least: number, most: number]>> & {
  /** Somewhere in what the history gains. */
  logs?: RegExp;
};

export interface Step {
  event: string;
  to: string;
  cost: Cost;
}

export function defineModel<State extends string, Event extends string>(model: Model<State, Event>): Model {
  return model;
}

/**
 * Paths that together take every edge. XState's shortest paths reach each state but skip self-transitions and
 * parallel edges, so each is extended by every edge that leaves its state.
 */
export function pathsThrough(model: Model): Step[][] {
  const machine = chartOf(model);
  const routes = new Map(
    getShortestPaths(machine).map(({ state, steps }) => [
      state.value,
      steps.slice(1).map(({ event }) => event.type),
    ]),
  );
  const unreached = Object.keys(model.states).filter((state) => !routes.has(state));
  if (unreached.length > 0) throw new Error(`No event of ${model.id} leads to ${unreached.join(", ")}.`);

  const edges = adjacencyMapToArray(getAdjacencyMap(machine, {}));
  const paths = edges.map(({ state, event }) => [...(routes.get(state.value) ?? []), event.type]);
  const isPartOf = (path: string[], other: string[]) =>
    other.length > path.length && path.every((event, index) => event === other[index]);
  return paths
    .filter((path) => !paths.some((other) => isPartOf(path, other)))
    .map((path) => stepsOf(model, path));
}

function chartOf({ id, initial, states }: Model) {
  const nodes = Object.entries(states).map(([name, state]) => {
    const targets = Object.keys(state.on).map((event) => [event, stepFrom(state, event).to] as const);
    return [name, { on: Object.fromEntries(targets) }] as const;
  });
  return createMachine({ id, initial, states: Object.fromEntries(nodes) });
}

function stepsOf({ initial, states }: Model, events: string[]): Step[] {
  const steps: Step[] = [];
  for (const event of events) steps.push(stepFrom(states[steps.at(-1)?.to ?? initial]!, event));
  return steps;
}

function stepFrom({ on }: ModelState, event: string): Step {
  const edge = on[event]!;
  const [to, cost] = typeof edge === "string" ? [edge, {}] : edge;
  return { event, to, cost };
}
