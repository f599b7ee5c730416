import type { Command } from "commander";

export function defineSetup(_program: Command): void {}
