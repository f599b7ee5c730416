import { stripVTControlCharacters } from "node:util";

/** Most text is this, and one column a character. */
const NARROW = /^[ -~\u2010-\u2027\u2190-\u21ff\u2500-\u259f]*$/;

// string-width builds an Intl.Segmenter as it loads, which takes longer than all the rest of `status`.
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\u{1f300}-\u{1faff}\u{20000}-\u{3fffd}]/u;

/** One line of text that cannot move the cursor or change a colour. */
export function plain(text: string): string {
  if (NARROW.test(text)) return text;
  return stripVTControlCharacters(text).replaceAll(/[\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ");
}

/** The columns that plain text takes on a terminal. */
export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  let width = 0;
  for (const character of text) width += WIDE.test(character) ? 2 : /\p{M}/u.test(character) ? 0 : 1;
  return width;
}

/** Breaks plain text between words. A long word, or a `command`, stays whole so that it can be copied. */
export function wrap(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  const lines: string[] = [];
  for (const [word] of text.matchAll(/(?:`[^`]{1,50}`|\S)+/g)) {
    const last = lines.at(-1);
    if (last !== undefined && widthOf(last) + 1 + widthOf(word) <= width)
      lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** Wraps each line of untrusted text. The first starts with `lead`, and the others line up under its end. */
export function paragraph(lead: string, text: string, width: number): string[] {
  return text
    .split("\n")
    .flatMap((line) => wrap(plain(line), width - lead.length))
    .map((line, index) => (index === 0 ? lead : " ".repeat(lead.length)) + line);
}

/** The first few, and how many more. */
export function some(items: string[], most: number): string {
  const more = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(", ") + more;
}

export function groupBy<T>(items: T[], keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}
