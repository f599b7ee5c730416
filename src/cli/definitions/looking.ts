import type { Command } from "commander";

export function defineLooking(_program: Command): void {}
