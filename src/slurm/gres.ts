import type { Capacity } from "./types.ts";

interface Gres {
  name: string;
  type: string;
  count: number;
  /** What stood in brackets after it. */
  detail: string;
}

/** Ways of sharing a GPU. One that is partly lent out cannot be taken whole. */
const SHARES = ["shard", "mps"];

/** A node's GPUs by type, from sinfo's `Gres` and `GresUsed`. */
export function parseGpus(configured: string, used: string): Record<string, Capacity> {
  const all = parseGres(configured);
  const gpus = new Map<string, Capacity>();
  for (const { name, type, count } of all) {
    if (name !== "gpu" || count === 0) continue;
    const total = (gpus.get(type)?.total ?? 0) + count;
    gpus.set(type, { total, free: total });
  }
  if (gpus.size === 0) return {};

  for (const gres of parseGres(used)) {
    if (gres.name === "gpu") take(gpus, gres.type, gres.count);
    else if (SHARES.includes(gres.name)) take(gpus, gres.type, gpusSharedBy(gres, all));
  }
  return Object.fromEntries(gpus);
}

/** An item runs to the next comma that is outside brackets. */
const ITEM = /([^,(]+(?:\(null\)[^,(]*)?)(?:\(([^)]*)\))?/g;
const COUNT = /^(\d+)([KMGTP]?)$/;

/** Each item is `name[:type][:no_consume][:count][(detail)]`. */
function parseGres(text: string): Gres[] {
  return Array.from(text.matchAll(ITEM), ([, item = "", detail = ""]) => {
    const [name = "", ...rest] = item.split(":").filter((part) => part !== "no_consume" && part !== "(null)");
    const [, digits, unit = ""] = COUNT.exec(rest.at(-1) ?? "") ?? [];
    if (digits !== undefined) rest.pop();
    const count = Number(digits ?? 1) * 1024 ** (unit ? "KMGTP".indexOf(unit) + 1 : 0);
    return { name, type: rest.join(":"), count, detail };
  });
}

/** The two fields do not always agree on whether GPUs have a type. */
function take(gpus: Map<string, Capacity>, type: string, count: number): void {
  const ofType = gpus.get(type);
  let left = count;
  for (const capacity of ofType ? [ofType] : gpus.values()) {
    const taken = Math.min(left, capacity.free);
    capacity.free -= taken;
    left -= taken;
  }
}

/** Newer Slurm gives each GPU's share, as `(2/8,0/8)`. Otherwise, the fewest GPUs that could hold them. */
function gpusSharedBy({ name, count, detail }: Gres, configured: Gres[]): number {
  if (/^\d+\//.test(detail)) return detail.split(",").filter((share) => !share.startsWith("0/")).length;
  const totalOf = (wanted: string) =>
    configured.reduce((sum, gres) => sum + (gres.name === wanted ? gres.count : 0), 0);
  return Math.ceil((count * totalOf("gpu")) / Math.max(1, totalOf(name)));
}
