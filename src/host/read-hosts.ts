import { constants } from "node:fs";
import { mkdir, open, readdir } from "node:fs/promises";
import { join } from "node:path";
import { meansAbsent } from "../system/files.ts";
import { disownedIn, type LaunchRecord, parseRecords, RECORD_FILES } from "./records.ts";
import type { Site } from "./site.ts";

/** A file that vanishes between the listing and the read has been folded into another, so the folder is reread. */
const READ_ATTEMPTS = 5;

/** A launch on another host. */
export interface Copy extends LaunchRecord {
  host: string;
  silent: boolean;
}

export interface HostsView {
  copies: Copy[];
  /** Launches on this host that another has given up on. */
  disownedHere: Set<string>;
  /** Why there may be more copies than these. */
  doubt?: string;
}

export async function readHosts(site: Site): Promise<HostsView> {
  const view: HostsView = { copies: [], disownedHere: new Set() };
  let now: Promise<number | undefined> | undefined;
  for (const host of await list(site.hostsFolder)) {
    const folder = join(site.hostsFolder, host);
    if (host === site.hostname) {
      view.disownedHere = new Set(disownedIn(await list(folder)));
      continue;
    }
    const { records, heardAt, damaged } = await readHost(folder);
    if (records.length === 0 && damaged === undefined) continue;
    now ??= fileServerTime(join(site.hostsFolder, site.hostname));
    const silent = ((await now) ?? heardAt) - heardAt > site.silentMs;
    if (damaged !== undefined && !silent)
      view.doubt = `It may be on ${host}, whose record ${damaged} is unreadable.`;
    view.copies.push(...records.map((record) => ({ ...record, host, silent })));
  }
  return view;
}

async function readHost(folder: string) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await readHostOnce(folder);
    } catch (error) {
      if (!meansAbsent(error) || attempt === READ_ATTEMPTS) throw error;
    }
  }
}

async function readHostOnce(folder: string) {
  const names = await list(folder);
  const launches = new Map<string, LaunchRecord>();
  let heardAt = 0;
  let damaged: string | undefined;
  for (const name of RECORD_FILES.flatMap((prefix) => names.filter((entry) => entry.startsWith(prefix)))) {
    // NFS gives a fresh mtime only for a file that has just been opened.
    const file = await open(join(folder, name));
    try {
      heardAt = Math.max(heardAt, (await file.stat()).mtimeMs);
      const records = parseRecords(await file.readFile("utf8"));
      if (records === undefined) damaged = join(folder, name);
      for (const record of records ?? []) {
        if (record.state.runs >= (launches.get(record.tag.launch)?.state.runs ?? 0)) {
          launches.set(record.tag.launch, record);
        }
      }
    } finally {
      await file.close();
    }
  }
  for (const launch of disownedIn(names)) launches.delete(launch);
  return { records: [...launches.values()], heardAt, damaged };
}

/** Hosts' clocks differ, so an mtime is compared only with another. Without one, nobody is called silent. */
async function fileServerTime(folder: string): Promise<number | undefined> {
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const file = await open(join(folder, "clock"), constants.O_WRONLY | constants.O_CREAT, 0o600);
    try {
      await file.write("#", 0);
      return (await file.stat()).mtimeMs;
    } finally {
      await file.close();
    }
  } catch {
    return undefined;
  }
}

async function list(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: unknown) => {
    if (meansAbsent(error)) return [];
    throw error;
  });
}
