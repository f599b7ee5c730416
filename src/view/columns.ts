import { plain, widthOf, wrap } from "./text.ts";

export interface ColumnOptions {
  /** The last column is wrapped to stay within this. */
  width?: number;
  /** The columns to align to the right, from 0. */
  right?: number[];
  /** Adds colour to a cell's text, once it has been cleaned and measured. */
  paint?: (text: string, row: number, column: number) => string;
}

const GAP = "  ";

/** With less room than this, a last cell that does not fit goes under its row. */
const LEAST_ROOM = 24;
const UNDER = "    ";

/** Lines up cells, cleaned of control codes. It gives one string for each row, of several lines where it wrapped. */
export function columns(rows: string[][], options: ColumnOptions = {}): string[] {
  const { width = Infinity, right = [], paint = (text) => text } = options;
  const cells = rows.map((row) => row.map(plain));
  const widths: number[] = [];
  for (const row of cells)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  const last = widths.length - 1;
  const lastAt = widths.slice(0, last).reduce((sum, one) => sum + one + GAP.length, 0);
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
    row
      .map((cell, column) => draw(cell, index, column))
      .join(GAP)
      .replaceAll(/ +$/gm, ""),
  );
}
