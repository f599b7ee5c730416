import type { Command } from "commander";

export function defineRunning(_program: Command): void {}
