import { plain, widthOf, wrap } from "./text.ts";

export interface ColumnOptions {
  /** The last column is wrapped to stay within this. */
  width?: number;
  /** The columns to align to the right, from 0. */
  right?: number[];
  /** Columns that are left out, in this order, while the table is too wide. */
  spare?: number[];
  /** Adds colour to a cell's text, once it has been cleaned and measured. */
  paint?: (text: string, row: number, column: number) => string;
}

const GAP = "  ";

/** With less room than this, a last cell that does not fit goes under its row. */
const LEAST_ROOM = 24;
const UNDER = "    ";

/** Lines up cells, cleaned of control codes. It gives one string for each row, of several lines where it wrapped. */
export function columns(rows: string[][], options: ColumnOptions = {}): string[] {
  const { width = Infinity, right = [], spare = [], paint = (text) => text } = options;
  const cells = rows.map((row) => row.map(plain));
  const widths: number[] = [];
  for (const row of cells)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  const startAfter = (before: number[]) =>
    before.reduce((sum, one) => sum + (widths[one] ?? 0) + GAP.length, 0);
  let shown = [...widths.keys()];
  for (const column of spare)
    if (startAfter(shown) - GAP.length > width) shown = shown.filter((one) => one !== column);
  const last = shown.at(-1) ?? 0;
  const lastAt = startAfter(shown.slice(0, -1));
  const room = width - lastAt;

  const draw = (cell: string, row: number, column: number) => {
    const padding = " ".repeat((widths[column] ?? 0) - widthOf(cell));
    if (right.includes(column)) return padding + paint(cell, row, column);
    if (column < last) return paint(cell, row, column) + padding;
    const under = room < LEAST_ROOM && widthOf(cell) > Math.max(room, 0);
    const lines = wrap(cell, under ? width - UNDER.length : room).map((line) => paint(line, row, column));
    return under ? ["", ...lines].join(`\n${UNDER}`) : lines.join(`\n${" ".repeat(lastAt)}`);
  };
  return cells.map((row, index) =>
    shown
      .map((column) => draw(row[column] ?? "", index, column))
      .join(GAP)
      .replaceAll(/ +$/gm, ""),
  );
}
