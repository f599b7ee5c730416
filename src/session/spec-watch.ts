import type { FSWatcher } from "node:fs";
import { watchPath } from "../system/watch-path.ts";
import { stampOf } from "./stamp.ts";

/** A changed file is read once it has stood this long, so that a save in pieces is read whole. */
const SAVE_SETTLES_MS = 150;

/** Says when the spec file has been saved. */
export class SpecWatch {
  #watcher: FSWatcher | undefined;
  #settling: NodeJS.Timeout | undefined;

  /** `known` gives the stamp of the file as it was last read. */
  constructor(
    private readonly file: string,
    private readonly known: () => string,
    private readonly onSaved: () => void,
  ) {
    this.follow();
  }

  /** inotify misses a save on another host, so this is also called at intervals. */
  look(): void {
    const stamp = stampOf(this.file).text;
    clearTimeout(this.#settling);
    if (stamp === this.known()) return;
    const settled = () =>
      stampOf(this.file).text === stamp && stamp !== this.known() ? this.onSaved() : this.look();
    this.#settling = setTimeout(settled, SAVE_SETTLES_MS);
  }

  /** Watches the file that has the name now: most editors save by replacing it. */
  follow(): void {
    this.#watcher?.close();
    this.#watcher = watchPath(this.file, () => this.look());
  }

  close(): void {
    this.#watcher?.close();
    clearTimeout(this.#settling);
  }
}
