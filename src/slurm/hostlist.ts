/** The names in a Slurm node list: `a[08-10],b` is a08, a09, a10 and b. */
export function expandHostlist(list: string): string[] {
  return (list.match(/(?:[^,[]|\[[^\]]*\])+/g) ?? []).flatMap(expandBrackets);
}

function expandBrackets(pattern: string): string[] {
  const [, prefix, ranges, suffix = ""] = /^([^[]*)\[([^\]]*)\](.*)$/.exec(pattern) ?? [];
  if (ranges === undefined) return [pattern];
  const tails = expandBrackets(suffix);
  return ranges
    .split(",")
    .flatMap(expandRange)
    .flatMap((number) => tails.map((tail) => `${prefix}${number}${tail}`));
}

function expandRange(range: string): string[] {
  const [first = "", last = first] = range.split("-");
  return Array.from({ length: Number(last) - Number(first) + 1 }, (_, offset) =>
    String(Number(first) + offset).padStart(first.length, "0"),
  );
}
