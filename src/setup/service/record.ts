import { rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { readJson, writeJson } from "../../state/json.ts";
import { dataRoot } from "../../state/paths.ts";
import { listIfPresent } from "../../system/files.ts";

export type Via = "systemd" | "cron" | "job";

/** One installed service. Each login node has its own, and a job serves them all. */
export interface Service {
  via: Via;
  fleet: string;
  /** Where it was installed. */
  host: string;
  /** The spec. */
  file: string;
  /** Node and the launcher, which an upgrade may move. */
  programs: string[];
  /** For a job: its size and place. */
  sbatchArgs?: string[];
}

type Fleet = { fleet: string; env: NodeJS.ProcessEnv };

export function servicesOf({ fleet, env }: Fleet): Service[] {
  const folder = serviceFolder(fleet, env);
  return listIfPresent(folder)
    .filter((name) => /^[^.].*\.json$/.test(name))
    .map((name) => readJson<Service>(join(folder, name)))
    .filter((one): one is Service => Boolean(one?.via && one.host && one.programs));
}

/** The service that looks after the fleet for this host. */
export function serviceHere(target: Fleet): Service | undefined {
  return servicesOf(target).find(servesHere);
}

export function servesHere({ via, host }: Service): boolean {
  return via === "job" || host === hostname();
}

export function saveService(service: Service, env: NodeJS.ProcessEnv): void {
  writeJson(fileOf(service, env, "json"), service);
}

/** Without its script, a unit or crontab line on any host starts nothing. */
export function forgetService(service: Service, env: NodeJS.ProcessEnv): void {
  for (const kind of ["sh", "log", "json"] as const) rmSync(fileOf(service, env, kind), { force: true });
}

/** Its record, the script that it runs, or what that script last printed. */
export function fileOf(
  { via, fleet, host }: Service,
  env: NodeJS.ProcessEnv,
  kind: "json" | "sh" | "log",
): string {
  return join(serviceFolder(fleet, env), `${via === "job" ? via : `${via}-${host}`}.${kind}`);
}

function serviceFolder(fleet: string, env: NodeJS.ProcessEnv): string {
  return join(dataRoot(env), fleet, "service");
}
