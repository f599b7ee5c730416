import type { AnyStateMachine } from "xstate";
import { type Decision, decide, type Situation, type Time } from "../../machines/chart.ts";
import type { Answer, Effect } from "../../machines/effects.ts";
import type { Asked } from "../../machines/wish.ts";
import type { ResourceRecord } from "../state/record.ts";
import { messageOf } from "../system/errors.ts";
import { Holdbacks } from "./holdbacks.ts";
import type { Loop, Member } from "./loop.ts";
import type { Throttle } from "./throttle.ts";

/** More transitions than this without an effect can only be rules that chase each other. */
const MOST_STEPS = 100;

/** These only prepare or ask, so news for the resource cuts them short. */
const INTERRUPTIBLE = new Set<Effect["type"]>(["prepare", "probe"]);

/**
 * Runs one resource's machines: it steps them until none moves, carries out one effect at a time, and wakes
 * when a rule's moment comes.
 */
export abstract class Resource<Memory extends Asked, S extends Situation<Memory>, Status> implements Member {
  abstract readonly kind: Member["kind"];
  abstract readonly inSpec: boolean;
  declared: boolean;
  held: boolean;
  memory: Memory;
  /** What it was about to do when it was not permitted to. */
  halted: Decision<Memory> | undefined;
  /** Why the last effect failed. */
  protected failure: string | undefined;

  readonly #states: Record<string, string> = {};
  readonly #holdbacks = new Holdbacks();
  #running: { effect: Effect; abort: AbortController | undefined } | undefined;
  #cancelTimer: (() => void) | undefined;
  #woken = false;
  #closed = false;
  #shown = "";

  /** The first machine's state is the resource's state. */
  constructor(
    protected readonly loop: Loop,
    readonly name: string,
    private readonly machines: readonly [AnyStateMachine, ...AnyStateMachine[]],
    record: ResourceRecord<Memory>,
    private readonly throttle?: Throttle,
  ) {
    for (const { id, states, config } of machines) {
      const stored = record.states[id];
      this.#states[id] = stored !== undefined && stored in states ? stored : (config.initial as string);
    }
    this.memory = record.memory;
    this.declared = record.declared;
    this.held = record.held;
  }

  /** Adds what is seen to the common part. It runs for every step, and a spread here would cost a fifth of that. */
  protected abstract situate(common: Situation<Memory>): S;
  /** False while too little is known to decide anything. */
  protected abstract canSee(): boolean;
  protected abstract perform(effect: Effect, signal: AbortSignal | undefined): Promise<Answer | void>;
  abstract status(): Status;

  /** An effect that must run before this one, after which the decision is made again. */
  protected prerequisite(_effect: Effect): Effect | undefined {
    return undefined;
  }

  get state(): string {
    return this.stateOf(this.machines[0]);
  }

  /** A step or an effect is under way, or waits for its turn. */
  get active(): boolean {
    return this.#woken || this.#running !== undefined || this.throttle?.keepsWaiting(this) === true;
  }

  stateOf(machine: AnyStateMachine): string {
    return this.#states[machine.id] ?? "";
  }

  record(): ResourceRecord<Memory> {
    return { states: this.#states, memory: this.memory, declared: this.declared, held: this.held };
  }

  remember(change: Partial<Memory>): void {
    this.memory = { ...this.memory, ...change };
    this.wake();
  }

  /** Says "look now". Wake-ups in one tick are one. */
  wake(): void {
    if (this.#woken) return;
    this.#woken = true;
    queueMicrotask(() => {
      this.#woken = false;
      if (this.#running === undefined) this.#step();
    });
  }

  /** Wakes it, and cuts short a clone or a probe that would keep it from looking. */
  interrupt(): void {
    this.#running?.abort?.abort();
    this.wake();
  }

  close(): void {
    this.#closed = true;
    this.#cancelTimer?.();
    this.#running?.abort?.abort();
  }

  /** The situation now, for a description: no wake-up is booked. */
  protected glance(): S {
    return this.#situation(this.#time(() => {}));
  }

  #step(answered?: { machine: AnyStateMachine; answer: Answer }): void {
    if (this.#closed) return this.throttle?.leave(this);
    this.#cancelTimer?.();
    this.halted = undefined;
    let wakeAt = Infinity;
    const time = this.#time((moment) => (wakeAt = Math.min(wakeAt, moment)));

    let outcome = answered && this.#advance([answered.machine], time, answered.answer);
    for (let steps = 0; outcome !== "waiting" && this.canSee() && this.state !== "removed"; steps++) {
      if (steps === MOST_STEPS)
        throw new Error(`The rules for ${this.name} do not settle, in ${this.state}.`);
      wakeAt = Infinity;
      outcome = this.#advance(this.machines, time);
      if (outcome === "still") break;
    }
    if (outcome === "still" && wakeAt < Infinity) {
      this.#cancelTimer = this.loop.world.clock.after(wakeAt - time.now, () => this.wake());
    }
    if (this.#running === undefined) this.throttle?.leave(this);

    const shown = JSON.stringify(this.status());
    const changed = shown !== this.#shown;
    this.#shown = shown;
    this.loop.stepped(this, changed);
  }

  /** Takes the first transition that any of the machines offers. */
  #advance(machines: readonly AnyStateMachine[], time: Time, answer?: Answer): "moved" | "waiting" | "still" {
    const situation = this.#situation(time, answer);
    for (const machine of machines) {
      const from = this.stateOf(machine);
      const move = decide(machine, from, situation);
      if (move === undefined) continue;
      const { effect, remember, reason, message, alert } = move.decision;
      if (effect && !this.loop.permits(this, effect)) {
        this.halted = move.decision;
        return "waiting";
      }
      // All who want a listing share one, so it takes no turn.
      if (effect && effect.type !== "list" && !answer && this.throttle?.admits(this) === false)
        return "waiting";
      const prerequisite = effect && this.prerequisite(effect);
      if (prerequisite) {
        void this.#run(machine, prerequisite);
        return "waiting";
      }

      const before = this.memory;
      this.#states[machine.id] = move.to;
      this.memory = { ...before, ...remember };
      if (effect?.type === "submit" && !this.loop.commit()) {
        this.#states[machine.id] = from;
        this.memory = before;
        this.#holdbacks.note(effect, true, time);
        return "moved";
      }
      // The effect goes first: a worker's restart does not wait for the log.
      if (effect) void this.#run(machine, effect);
      // A loop that wakes up without its lease has an old view, which must not reach the history or `notify`.
      else if (message && !this.loop.world.holdsLease()) return "moved";
      const { kind, name } = this;

      this.loop.world.journal.transition({
        kind,
        name,
        machine: machine.id,
        event: answer?.type ?? "look",
        from,
        to: move.to,
        reason,
        message,
        alert,
        effect: effect?.type,
      });
      return effect ? "waiting" : "moved";
    }
    return "still";
  }

  async #run(machine: AnyStateMachine, effect: Effect): Promise<void> {
    const abort = INTERRUPTIBLE.has(effect.type) ? new AbortController() : undefined;
    this.#running = { effect, abort };
    const { answer, failure } = await this.perform(effect, abort?.signal).then(
      (answer) => ({ answer, failure: undefined }),
      (error: unknown) => ({ answer: undefined, failure: messageOf(error) }),
    );
    this.#running = undefined;
    if (this.#closed) return;
    if (failure !== undefined && failure !== this.failure) {
      const message = `Could not ${effect.type}: ${failure}`;
      this.loop.world.journal.note({
        kind: this.kind,
        name: this.name,
        reason: "EffectFailed",
        message,
        alert: false,
      });
    }
    this.failure = failure;
    this.#holdbacks.note(
      effect,
      failure !== undefined,
      this.#time(() => {}),
    );
    this.#step(answer && !abort?.signal.aborted ? { machine, answer } : undefined);
  }

  #situation(time: Time, answer?: Answer): S {
    return this.situate({
      memory: this.memory,
      time,
      answer,
      heldBack: (effect) => this.#holdbacks.has(effect, time),
    });
  }

  #time(book: (moment: number) => void): Time {
    const { clock } = this.loop.world;
    const now = clock.now();
    return {
      now,
      jitter: () => clock.random(),
      reached(moment) {
        if (moment > now) book(moment);
        return moment <= now;
      },
    };
  }
}
