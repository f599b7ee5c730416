/** More choices than this are no help on one line. */
const MAX_LISTED = 12;

/** The remedy for a word that is not one of `choices`: the nearest of them, or else a list. */
export function suggest(word: string, choices: readonly string[]): string {
  const nearest = closest(word, choices);
  if (nearest !== undefined) return `Did you mean "${nearest}"?`;
  const more = choices.length > MAX_LISTED ? `, or ${choices.length - MAX_LISTED} more` : "";
  return `Use one of: ${choices.slice(0, MAX_LISTED).join(", ")}${more}.`;
}

/** Case and punctuation are free, so `gpu_types` finds `gpuTypes`, and a start will do, so `mem` finds `memory`. */
export function closest(word: string, choices: readonly string[]): string | undefined {
  const typed = fold(word);
  let best = typed.length < 3 ? undefined : choices.find((choice) => fold(choice).startsWith(typed));
  let allowed = Math.min(3, Math.max(1, Math.floor(typed.length / 3)));
  for (const choice of choices) {
    const folded = fold(choice);
    if (Math.abs(folded.length - typed.length) > allowed) continue;
    const edits = distance(typed, folded);
    if (edits > allowed) continue;
    best = choice;
    allowed = edits - 1;
  }
  return best;
}

function fold(word: string): string {
  return word.toLowerCase().replaceAll(/[-_\s]/g, "");
}

/** Insertions, deletions, substitutions and swaps of neighbours. */
function distance(a: string, b: string): number {
  const width = b.length + 1;
  const table: number[] = [];
  const at = (i: number, j: number) => table[i * width + j] ?? 0;
  for (let i = 0; i <= a.length; i++) {
    for (let j = 0; j <= b.length; j++) {
      if (i === 0 || j === 0) {
        table.push(i + j);
        continue;
      }
      const replaced = at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      table.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, swapped ? at(i - 2, j - 2) + 1 : replaced));
    }
  }
  return at(a.length, b.length);
}
