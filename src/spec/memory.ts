import { quote, refuse } from "./refuse.ts";

/** A pebibyte: no node has it, so more is a slip. */
const MAX_MB = 1024 ** 3;

const SIZE = /^(\d+(?:\.\d+)?|\.\d+)\s*(?:([kmgt])i?b?|(kilo|kibi|mega|mebi|giga|gibi|tera|tebi)bytes?)$/;

/** Slurm's megabytes, rounded up. As in Slurm, `G`, `GB` and `GiB` all mean 1,024 of them. */
export function parseMemory(text: string): number {
  const written = text.trim().toLowerCase();
  if (/^\d+(\.\d+)?$/.test(written)) refuse(`${quote(text)} has no unit. Add one, as in 512M, 64G or 1T.`);
  const [, amount, letter, word] = SIZE.exec(written) ?? [];
  const unit = (letter ?? word)?.[0];
  if (unit === undefined)
    refuse(`${quote(text)} is not an amount of memory. Write it like 512M, 64G or 1.5T.`);
  const megabytes = Math.ceil(Number(amount) * 1024 ** ("kmgt".indexOf(unit) - 1));
  if (megabytes === 0) {
    refuse(`${quote(text)} is no memory, which Slurm reads as all of a node's. Write the amount, like 64G.`);
  }
  if (megabytes > MAX_MB) refuse(`${quote(text)} is more than any node has. Check the unit.`);
  return megabytes;
}

/** As a spec would write it: `512M`, `64G`, `1T`. */
export function formatMemory(megabytes: number): string {
  if (megabytes % 1024 ** 2 === 0) return `${megabytes / 1024 ** 2}T`;
  return megabytes % 1024 === 0 ? `${megabytes / 1024}G` : `${megabytes}M`;
}
