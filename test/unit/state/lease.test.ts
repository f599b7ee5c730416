import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { EXPIRY_MS, type Holder, Lease, liveHolder } from "../../../src/state/lease.ts";
import { HOUR, SECOND } from "../../../src/system/clock.ts";
import { identify } from "../../../src/system/process-identity.ts";

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "lease-"));
  mkdirSync(join(folder, "lease"));
});
afterEach(() => {
  vi.useRealTimers();
  rmSync(folder, { recursive: true, force: true });
});

function heldBy(who: Partial<Holder>, silentMs = 0): void {
  const holder = { host: "other", pid: 1, started: "1", role: "watcher", epoch: 7, ...who };
  const file = join(folder, "lease", String(holder.epoch));
  writeFileSync(file, JSON.stringify(holder));
  const beat = new Date(Date.now() - silentMs);
  utimesSync(file, beat, beat);
}

test.for([0, HOUR, -HOUR])(
  "another host's lease lasts by the file server's time, with our clock off by %i ms",
  (skew) => {
    const takenAfter = (silentMs: number) => {
      heldBy({}, silentMs);
      vi.useFakeTimers({ now: Date.now() + skew, toFake: ["Date"] });
      const lease = Lease.take(folder, "watcher");
      vi.useRealTimers();
      return lease?.holder.epoch;
    };
    expect(takenAfter(EXPIRY_MS / 2)).toBeUndefined();
    expect(takenAfter(EXPIRY_MS + SECOND)).toBe(8);
  },
);

test("a holder on this host loses it as it dies, even where its pid is used again", () => {
  heldBy({ host: hostname(), ...identify(process.ppid) });
  expect(Lease.take(folder, "pass")).toBeUndefined();
  heldBy({ host: hostname(), pid: process.ppid, started: "another time" });
  expect(Lease.take(folder, "pass")?.held()).toBe(true);
});

test("one that was overtaken is not held, and its release leaves the new one alone", () => {
  const lease = Lease.take(folder, "watcher");
  heldBy({ epoch: 2 });
  expect(lease?.held()).toBe(false);
  lease?.release();
  expect(liveHolder(folder)).toMatchObject({ host: "other", epoch: 2 });
});

test("the numbers go on rising after a release", () => {
  Lease.take(folder, "pass")?.release();
  expect(liveHolder(folder)).toBeUndefined();
  expect(Lease.take(folder, "pass")?.holder.epoch).toBe(2);
});

test("one whose folder was deleted is not held", () => {
  const lease = Lease.take(folder, "watcher");
  rmSync(folder, { recursive: true });
  expect(lease?.held()).toBe(false);
});
