import { dirname } from "node:path";
import * as z from "zod";
import { homeFolder } from "../state/paths.ts";
import { MINUTE } from "../system/clock.ts";
import { buildAllocation } from "./allocation.ts";
import { BUILT_IN_INTENTS, type Intent } from "./intents.ts";
import { MAX_FLEET_NAME_LENGTH } from "./limits.ts";
import { checkRoster, nameProblem, resourceNameProblem } from "./names.ts";
import { absolutePath, absoluteProgram, writtenPath } from "./paths.ts";
import { type Report, within } from "./problems.ts";
import { quote } from "./refuse.ts";
import { defined } from "./revision.ts";
import { allocationSchema, intentSchema } from "./schema/allocation.ts";
import { fleetSchema } from "./schema/fleet.ts";
import { check } from "./schema/shapes.ts";
import { workerSchema } from "./schema/worker.ts";
import { suggest } from "./suggest.ts";
import { isMapping } from "./tree.ts";
import type { Fleet } from "./types.ts";
import { buildWorker } from "./worker.ts";

const DEFAULT_RESYNC = 2 * MINUTE;
const DEFAULT_INSTALL_URL = "https://cursor.com/install";
const DEFAULT_WORKER_DIR_ROOT = "~/cursor-workers";

const settingsSchema = fleetSchema(z.unknown(), z.unknown(), z.unknown());

/** It carries on past each problem, to find the others. The result means something only where none was reported. */
export function buildFleet(
  root: Record<string, unknown>,
  file: string,
  env: NodeJS.ProcessEnv,
  report: Report,
): Fleet {
  const withoutExtensions = Object.fromEntries(Object.entries(root).filter(([key]) => !key.startsWith("x-")));
  const settings = check(settingsSchema, withoutExtensions, report);
  const { fleet: name = "default", resync = DEFAULT_RESYNC, cursor, notify } = settings ?? {};
  const problem = nameProblem(name, MAX_FLEET_NAME_LENGTH);
  if (problem !== undefined) report(["fleet"], problem);
  if (settings && !settings.allocations && !settings.workers) {
    report(
      [],
      'It declares no allocations or workers, as if half saved. For an empty fleet, write "workers: {}".',
    );
  }

  const origin = { folder: dirname(file), home: homeFolder(env) };
  const workerDirRoot = writtenPath(cursor?.workerDirRoot, origin, report, ["cursor", "workerDirRoot"]);
  const intents = readIntents(root.intents, within(report, "intents"));
  const allocationNames = new Set(entriesOf(root.allocations).map(([key]) => key));
  const allocations = readSection(
    root.allocations,
    allocationSchema,
    within(report, "allocations"),
    (key, written, at) => (intents ? buildAllocation(key, written, intents, at) : undefined),
  );
  const workers = readSection(root.workers, workerSchema, within(report, "workers"), (key, written, at) => {
    checkAllocationExists(written.allocation, allocationNames, at);
    return buildWorker(key, written, { ...origin, workerDirRoot }, at);
  });
  checkRoster([...allocationNames], workers, report);

  return defined({
    name,
    file,
    resyncMs: resync,
    allocations,
    workers,
    cursor: {
      install: cursor?.install ?? true,
      installUrl: cursor?.installUrl ?? DEFAULT_INSTALL_URL,
      workerDirRoot:
        workerDirRoot ?? absolutePath(env.CURSOR_WORKER_DIR_ROOT || DEFAULT_WORKER_DIR_ROOT, origin),
    },
    notify: notify && absoluteProgram(notify, origin),
  });
}

function readSection<Schema extends z.ZodType, Built>(
  section: unknown,
  schema: Schema,
  report: Report,
  build: (name: string, written: z.output<Schema>, report: Report) => Built | undefined,
): Built[] {
  return entriesOf(section).flatMap(([name, value]) => {
    const at = within(report, name);
    const problem = resourceNameProblem(name);
    if (problem !== undefined) at([], problem, "key");
    const written = check(schema, value ?? {}, at);
    return (written === undefined ? undefined : build(name, written, at)) ?? [];
  });
}

/** Undefined where one is faulty: the allocations that use it would be blamed for what it lacks. */
function readIntents(section: unknown, report: Report): Map<string, Intent> | undefined {
  const own = entriesOf(section).map(
    ([name, value]) => [name, check(intentSchema, value, within(report, name))] as const,
  );
  const intents = new Map(BUILT_IN_INTENTS);
  for (const [name, intent] of own) {
    if (intent === undefined) return undefined;
    intents.set(name, intent);
  }
  return intents;
}

function checkAllocationExists(name: string | undefined, names: ReadonlySet<string>, report: Report): void {
  if (name === undefined || names.has(name)) return;
  const remedy = () => (names.size > 0 ? suggest(name, [...names]) : "Declare it under allocations.");
  report(["allocation"], () => `There is no allocation ${quote(name)}. ${remedy()}`);
}

function entriesOf(section: unknown): [string, unknown][] {
  return isMapping(section) ? Object.entries(section) : [];
}
