import type { Wish } from "../../machines/wish.ts";
import type { FleetRecord } from "../state/record.ts";
import type { Standing } from "../status/standing.ts";
import { SECOND } from "../system/clock.ts";
import type { Member } from "./loop.ts";

/** A file that is being saved in pieces can be valid and incomplete, so nothing is removed on a fresher one. */
export const REMOVAL_DELAY_MS = 10 * SECOND;

/**
 * What one run of the loop may act on. The rest it only watches.
 * `fleet`: everything. `named`: what commands name. `on-demand`: that, and on-demand allocations.
 */
export type Scope = "fleet" | "named" | "on-demand";

/** What the user wants of each resource, from the spec and from the commands given so far. */
export class Wishes {
  pause: FleetRecord["pause"];
  down = false;
  /** The spec file has stood unchanged for long enough. */
  removalsAllowed = false;
  readonly named = new Set<Member>();

  constructor(
    public scope: Scope,
    private readonly isOnDemand: (member: Member) => boolean,
  ) {}

  for(member: Member): Wish {
    if (this.#holdOn(member)) return "stop";
    if (member.inSpec) return "keep";
    return member.declared && this.removalsAllowed && this.scope === "fleet" ? "remove" : "leave";
  }

  standingOf(member: Member): Standing {
    return { tended: this.tends(member), declared: member.declared, hold: this.#holdOn(member) };
  }

  tends(member: Member): boolean {
    return (
      this.scope === "fleet" ||
      this.named.has(member) ||
      (this.scope === "on-demand" && this.isOnDemand(member))
    );
  }

  #holdOn({ held }: Member): Standing["hold"] {
    if (this.down) return "down";
    if (held) return "stop";
    return this.pause && "pause";
  }
}
