import { type ColumnOptions, columns } from "../view/columns.ts";
import { screenOf } from "../view/screen.ts";

/** Aligned columns for stdout, without a last newline. On a terminal the last column wraps to its width. */
export function table(rows: string[][], options: ColumnOptions = {}): string {
  return columns(rows, { width: screenOf(process.env).width, ...options }).join("\n");
}
