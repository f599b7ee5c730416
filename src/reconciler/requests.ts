import { DEMAND_LASTS_MS, type Request } from "../state/inbox.ts";
import { EXIT, UserError } from "../system/errors.ts";
import { Allocation } from "./allocation.ts";
import type { Reconciler } from "./reconciler.ts";
import type { Worker } from "./worker.ts";

/**
 * Takes a command's request into the loop. It only changes what is wanted: the machines do the rest. Once it
 * resolves, the wish is stored and the published status has seen it.
 */
export async function handleRequest(loop: Reconciler, request: Request): Promise<void> {
  takeIn(loop, request);
  loop.wakeAll();
  if (request.type !== "demand" || request.first) await loop.look();
  // The resources that were woken take their step before this timer rings.
  await new Promise<void>((resolve) => loop.world.clock.after(0, resolve));
  loop.publisher.flush();
  const lasting = request.type === "stop" || request.type === "pause";
  if (lasting && loop.publisher.failure) throw new UserError(loop.publisher.failure);
}

function takeIn(loop: Reconciler, request: Request): void {
  const { wishes, roster } = loop;
  switch (request.type) {
    case "pass":
      wishes.scope = "fleet";
      wishes.down = false;
      roster.takeover = request.takeover;
      for (const worker of roster.workers.values())
        if (worker.state === "stalled") worker.remember({ nudged: true });
      break;
    case "demand":
      demand(loop, allocationNamed(loop, request.allocation), request.needsMs, request.first);
      break;
    case "start":
    case "restart":
    case "stop":
      for (const resource of roster.named(request.name)) command(loop, resource, request.type, request.force);
      break;
    case "pause":
    case "down":
      wishes.scope = "fleet";
      if (request.type === "down") wishes.down = true;
      else loop.setPause({ until: request.until });
      for (const resource of roster.all) {
        resource.remember({ force: request.force || undefined });
        resource.interrupt();
      }
      break;
    case "resume":
      wishes.scope = "fleet";
      loop.setPause(undefined);
      break;
    case "look":
    case "yield":
      break;
  }
}

/** Lets a loop of narrow scope act on a name, and on what must go or come with it. */
export function widenScope({ wishes, roster }: Reconciler, name: string): void {
  for (const resource of roster.named(name)) {
    wishes.named.add(resource);
    if (resource.kind === "allocation") for (const tenant of roster.tenantsOf(name)) wishes.named.add(tenant);
  }
}

function command(
  loop: Reconciler,
  resource: Allocation | Worker,
  verb: "start" | "restart" | "stop",
  force: boolean,
) {
  if (verb !== "stop" && loop.wishes.pause)
    throw new UserError("The fleet is paused. Run `reconcile resume` first.");
  if (resource instanceof Allocation) widenScope(loop, resource.name);
  loop.wishes.named.add(resource);
  resource.held = verb === "stop";
  resource.remember(
    verb === "start"
      ? { asked: undefined, force: undefined, nudged: true }
      : { asked: verb, force: force || undefined, nudged: verb === "restart" || undefined },
  );
  resource.interrupt();
  if (verb === "stop") return;
  loop.wishes.down = false;
  if (resource instanceof Allocation) demand(loop, resource, 0, true);
}

/** Callers who wait together share one demand: for the longest time that any of them needs. */
function demand(loop: Reconciler, allocation: Allocation, needsMs: number, first: boolean): void {
  const now = loop.world.clock.now();
  const { demand: before } = allocation.memory;
  const standing =
    before && before.until > now && before.needsMs >= needsMs ? before : { since: now, needsMs };
  loop.wishes.named.add(allocation);
  allocation.remember({
    demand: { ...standing, until: now + DEMAND_LASTS_MS },
    usedAt: now,
    parked: undefined,
    ...(first && allocation.state === "stalled" && { nudged: true }),
  });
}

function allocationNamed({ roster }: Reconciler, name: string): Allocation {
  const [resource] = roster.named(name);
  if (resource instanceof Allocation && resource.inSpec) return resource;
  throw new UserError(`"${name}" is not an allocation of the spec.`, EXIT.usage);
}
