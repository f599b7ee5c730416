import type { Effect } from "../../machines/effects.ts";
import type { Wish } from "../../machines/wish.ts";
import type { Fleet } from "../spec/types.ts";
import type { Standing } from "../status/standing.ts";
import type { World } from "./world.ts";

/** What a resource needs of the loop that holds it. */
export interface Loop {
  readonly world: World;
  readonly fleet: Fleet;
  wishFor(resource: Member): Wish;
  standingOf(resource: Member): Standing;
  /** Whether an effect may run for this resource. If not, the resource halts before the transition. */
  permits(resource: Member, effect: Effect): boolean;
  /** Stores what all machines remember, durably. False where that failed. */
  commit(): boolean;
  /** The resource has come to rest, or has begun an effect. `changed`: its status differs. */
  stepped(resource: Member, changed: boolean): void;
}

/** A resource as the loop's policies see it. */
export interface Member {
  readonly kind: "allocation" | "worker";
  readonly name: string;
  /** It is in the spec now. */
  readonly inSpec: boolean;
  /** A spec of this fleet is known to have declared it, so it may be removed with that spec's consent. */
  declared: boolean;
  /** `stop` holds it. */
  held: boolean;
}
