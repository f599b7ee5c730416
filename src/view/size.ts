import { formatMemory } from "../spec/memory.ts";
import type { AllocationSpec } from "../spec/types.ts";
import { plural } from "../system/plural.ts";
import { span } from "./time.ts";

/** `1 GPU, 32 CPUs, 1T for 12h`. */
export function describeSize({ gpus, cpus, memoryMb, nodes, timeMs }: AllocationSpec): string {
  const each = [
    gpus > 0 && plural(gpus, "GPU"),
    cpus && plural(cpus, "CPU"),
    memoryMb && formatMemory(memoryMb),
  ]
    .filter(Boolean)
    .join(", ");
  const size = each === "" ? plural(nodes, "node") : nodes > 1 ? `${nodes} nodes of ${each}` : each;
  return `${size} for ${span(timeMs)}`;
}

/** What these allocations hold in a day. Undefined where none has a GPU. */
export function describeGpuHours(allocations: AllocationSpec[]): string | undefined {
  const perDay = (mode: AllocationSpec["mode"]) =>
    allocations.reduce((sum, one) => sum + (one.mode === mode ? one.gpus * one.nodes * 24 : 0), 0);
  const [always, onDemand] = [perDay("always"), perDay("on-demand")];
  if (always === 0) return onDemand > 0 ? `up to ${onDemand} GPU-hours a day, on demand` : undefined;
  return `${always} GPU-hours a day${onDemand > 0 ? `, and up to ${onDemand} more on demand` : ""}`;
}
