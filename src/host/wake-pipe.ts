import { randomUUID } from "node:crypto";
import { constants, existsSync, mkdirSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { listIfPresent } from "../system/files.ts";
import { signalProcess } from "../system/signal.ts";
import { makeRunFolder } from "../tmux/paths.ts";
import { makeFifos } from "./script-files.ts";
import type { Site } from "./site.ts";

const REPORT = /^(changed|closed) ([\w%-]+)$/;

export interface WakePipe {
  /** False once someone has deleted it. */
  isIntact(): boolean;
  close(): void;
}

/** Hears the panes' reports: see scripts/report.sh. Each watcher has its own pipe, so none takes another's. */
export async function openWakePipe(
  site: Site,
  hear: (replica: string, closed: boolean) => void,
): Promise<WakePipe> {
  const folder = join(makeRunFolder(site.fleet, site.env), "wake");
  mkdirSync(folder, { recursive: true });
  for (const name of listIfPresent(folder)) {
    if (!signalProcess(Number.parseInt(name, 10), 0)) rmSync(join(folder, name), { force: true });
  }
  const file = join(folder, `${process.pid}.${randomUUID()}`);
  await makeFifos([file]);
  // Open for writing too, or it would end with the first report.
  const pipe = new Socket({ fd: openSync(file, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
  createInterface({ input: pipe })
    .on("error", () => pipe.destroy())
    .on("line", (line) => {
      const [, what, replica] = REPORT.exec(line) ?? [];
      if (replica !== undefined) hear(decodeURIComponent(replica), what === "closed");
    });
  return {
    isIntact: () => !pipe.destroyed && existsSync(file),
    close() {
      pipe.destroy();
      rmSync(file, { force: true });
    },
  };
}
