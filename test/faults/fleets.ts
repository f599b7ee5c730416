import type { Fleet } from "../../src/spec/types.ts";
import { ODD_TEXT, SECRET } from "../support/invariants.ts";
import { fleetOf } from "../support/simulation.ts";

const ODD = JSON.stringify(ODD_TEXT);
const PLANTED = `dir: ${JSON.stringify(`/work/${ODD_TEXT}`)}, env: { TOKEN: ${SECRET}, NOTE: ${ODD} }`;
const TIMES = `time: 10m, switchLaneAfter: 1m, extraArgs: [${JSON.stringify(`--wckey=${ODD_TEXT}`)}]`;
const GPUS = "gpus: 1, gpuTypes: [gfx942-mi300x, gfx942-mi308x]";
const LANES =
  "lanes: [{ name: free, partition: spare }, { name: billed, partition: cpu, paid: true }], paidAfter: 90s";
const ON_DEMAND = "mode: on-demand, releaseAfterIdle: 2m";

const command = (version: number) => `command: [./run, ${ODD}, v${version}], ${PLANTED}`;
const agent = (version: number) => `cursor: { labels: { version: v${version} } }, ${PLANTED}`;

/** The forms that each part of a fleet can take. Jobs are short, so that a few minutes hold a renewal. */
export const PARTS = {
  gpu: {
    always: `${TIMES}, ${GPUS}`,
    none: undefined,
    early: `${TIMES}, ${GPUS}, cpus: 8, renewBefore: 3m`,
    onDemand: `${TIMES}, ${GPUS}, ${ON_DEMAND}`,
    batch: `${TIMES}, gpus: 1, holder: sbatch`,
    paid: `${TIMES}, ${LANES}`,
    unrenewed: `${TIMES}, renewBefore: never`,
  },
  web: {
    none: undefined,
    one: command(1),
    two: `${command(1)}, replicas: 2`,
    edited: `${command(2)}, replicas: 2`,
    probed: `${command(2)}, health: { command: [./probe], every: 1m, failures: 2 }`,
    placed: `${command(1)}, allocation: gpu`,
  },
  agent: {
    none: undefined,
    beside: agent(1),
    edited: agent(2),
    placed: `${agent(1)}, allocation: gpu`,
  },
};

export type Shape = { [Part in keyof typeof PARTS]: keyof (typeof PARTS)[Part] };

const parsed = new Map<string, Fleet>();

/** Without the allocation, the workers that would be placed in it are left out. */
export function fleetFor({ gpu = "none", web = "none", agent = "none" }: Partial<Shape>): Fleet {
  const key = `${gpu} ${web} ${agent}`;
  let fleet = parsed.get(key);
  if (fleet === undefined) {
    const entry = (name: string, fields?: string) =>
      fields === undefined || (gpu === "none" && fields.includes("allocation:"))
        ? []
        : [`${name}: { ${fields} }`];
    const workers = [...entry("web", PARTS.web[web]), ...entry("agent", PARTS.agent[agent])];
    fleet = fleetOf(
      `allocations: { ${entry("gpu", PARTS.gpu[gpu]).join()} }\nworkers: { ${workers.join()} }`,
    );
    parsed.set(key, fleet);
  }
  return fleet;
}
