import { Reconciler } from "../reconciler/reconciler.ts";
import { fileStore } from "../state/store.ts";
import type { Target } from "./locate.ts";
import { closeAdapters, openAdapters } from "./real-world.ts";
import type { LoadedSpec } from "./spec-file.ts";

/**
 * Runs the loop without the lease, until each resource has come to rest or to the first thing that it would do.
 * Nothing is changed or stored. `read` gets the halted loop.
 */
export async function observe<T>(
  target: Target,
  spec: LoadedSpec,
  dry: "status" | "plan",
  read: (loop: Reconciler) => T,
): Promise<T> {
  const adapters = openAdapters(target, () => spec);
  const journal = { transition() {}, note() {} };
  const world = { ...adapters, store: fileStore(target.folder), journal, holdsLease: () => false };
  const loop = new Reconciler(world, spec.fleet, { scope: "fleet", dry, changedAt: spec.stamp.changedAt });
  if (spec.rejected !== undefined) loop.reject(spec.rejected);
  try {
    await new Promise<void>((resolve) => loop.publisher.listen(({ settled }) => settled && resolve()));
    return read(loop);
  } finally {
    loop.close();
    await closeAdapters(adapters);
  }
}
