import { randomBytes } from "node:crypto";
import { type Call, errorLines, outputOf } from "./call.ts";
import { SlurmError } from "./error.ts";

/** Names, comments and reasons can hold any separator that could be known in advance, and newlines too. */
const SEPARATOR = `|${randomBytes(5).toString("base64url")}|`;

/** After the header, any other text may stand where a job's row should be. */
const NOTICE = /^\W*$|^\s*[*#=]|\b(warning|notice|note|info|reminder|tip)\b|^squeue: /i;

/**
 * One squeue call, with a string for each of `fields` in every row. The first field must be an id, headed `idTitle`.
 * The header is kept as proof that squeue answered: without it, no jobs and no reply would look the same.
 */
export async function queryTable(
  call: Call,
  filters: readonly string[],
  fields: readonly string[],
  idTitle: string,
): Promise<string[][]> {
  const format = fields.map((field) => `${field}:${SEPARATOR}`).join(",");
  const text = outputOf("squeue", await call("squeue", [...filters, `--Format=${format}`]));
  const cells = text.split(SEPARATOR);
  const width = fields.length;

  const [banner, title] = splitLastLine(cells[0] ?? "");
  if (cells.length <= width || title !== idTitle || errorLines(banner).length > 0) {
    throw garbled("a header", text);
  }
  const rest = cells.at(-1) ?? "";
  if ((cells.length - 1) % width !== 0) throw garbled("a whole last row", rest || "a part of one");
  expectNotices(rest);

  const rows: string[][] = [];
  for (let start = width; start < cells.length - 1; start += width) {
    const row = cells.slice(start, start + width);
    const [between, id] = splitLastLine(row[0] ?? "");
    if (between !== "") expectNotices(between);
    if (!/^\d\S*$/.test(id) || id === row[0]) throw garbled("a row that starts with an id", id);
    row[0] = id;
    rows.push(row);
  }
  return rows;
}

export function garbled(expected: string, came: string): SlurmError {
  const quote = came.trim() === "" ? "nothing" : JSON.stringify(came.trim().slice(0, 120));
  return new SlurmError(`Expected ${expected} from squeue, but got ${quote}.`, "garbled");
}

/** A job that Slurm has forgotten is an error to squeue, when it is asked about that job alone. */
export function noneIfForgotten(error: unknown): never[] {
  if (error instanceof SlurmError && error.message.includes("Invalid job id specified")) return [];
  throw error;
}

function splitLastLine(text: string): [before: string, last: string] {
  const end = text.lastIndexOf("\n");
  return [text.slice(0, Math.max(end, 0)), text.slice(end + 1)];
}

function expectNotices(text: string): void {
  const junk = errorLines(text)[0] ?? text.split("\n").find((line) => !NOTICE.test(line));
  if (junk !== undefined) throw garbled("a row", junk);
}
