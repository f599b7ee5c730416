import type { FleetStatus } from "../status/types.ts";
import type { Row } from "../status/verdicts.ts";
import { ALLOCATIONS, type Layout, WORKERS } from "./cells.ts";
import { columns } from "./columns.ts";
import { fold } from "./fold.ts";
import { type Circumstances, notesOn } from "./notes.ts";
import { paint, type Screen } from "./screen.ts";
import { groupBy, paragraph, some } from "./text.ts";
import { span } from "./time.ts";
import { markOf, STYLES, toneOf } from "./tone.ts";
import { isAtRest, type Remark, remarksOn, verdictOf } from "./verdict.ts";

export interface StatusView extends Circumstances {
  screen: Screen;
  /** Fold nothing. */
  all: boolean;
}

/** Prose in longer lines than this is hard to read, however wide the terminal. */
const WIDEST_PROSE = 120;

/** The verdict, what is wrong with the fleet as a whole, a table of each kind, and where this comes from. */
export function drawStatus(view: StatusView): string {
  const { status, now, screen } = view;
  const [verdict = "", ...rest] = drawRemark(verdictOf(status, now), screen);
  const tables = isAtRest(status)
    ? []
    : [drawTable(ALLOCATIONS, status.allocations, view), drawTable(WORKERS, status.workers, view)];
  return [
    [verdict, ...rest].map((line) => paint(screen, "bold", line)),
    remarksOn(status, now).flatMap((remark) => drawRemark(remark, screen)),
    ...tables,
    prose("", describeSource(status, now), screen).map((line) => paint(screen, "dim", line)),
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function drawRemark({ tone, text }: Remark, screen: Screen): string[] {
  const mark = paint(screen, STYLES[tone], markOf(tone, screen));
  return prose("  ", text, screen).map((line, index) => (index === 0 ? mark + line.slice(1) : line));
}

function drawTable<R extends Row>(layout: Layout<R>, rows: R[], view: StatusView): string[] {
  const { now, screen, all } = view;
  if (rows.length === 0) return [];
  const { groups, hidden } = fold(rows, now, all);
  const tones = groups.map(([first]) => toneOf(first, now));
  const cells = [layout.headings, ...groups.map((group) => layout.cells(group, now, screen))];
  const [heading = "", ...lines] = columns(cells, {
    width: screen.width,
    spare: layout.spare,
    paint(text, row, column) {
      const tone = tones[row - 1];
      return paint(screen, tone ? (column === 1 ? STYLES[tone] : undefined) : "dim", text);
    },
  });

  const hook = screen.unicode ? "  └ " : "  > ";
  let above = "";
  const body = groups.flatMap((group, index) => {
    const notes = notesOn(group[0], view);
    const gist = notes.join().replaceAll(new RegExp(`(?<= )${group[0].name}\\b|\\d+`, "g"), "");
    const repeated = !all && gist !== "" && gist === above && tones[index] !== "well" && "worker" in group[0];
    above = gist;
    const isPart =
      group.length > 1 && rows.filter((row) => familyOf(row) === familyOf(group[0])).length > group.length;
    const named =
      isPart && notes.length > 0
        ? [
            some(
              group.map(({ name }) => name),
              4,
            ),
          ]
        : [];
    const text = repeated ? [`${group[0].reason}, as above.`] : [...named, ...notes];
    return [lines[index] ?? "", ...text.flatMap((note, at) => prose(at === 0 ? hook : "    ", note, screen))];
  });
  const counts = groupBy(hidden, ({ state }) => state).map((group) => `${group.length} ${group[0].state}`);
  const more =
    hidden.length > 0
      ? [`and ${hidden.length} more: ${counts.join(", ")}. \`reconcile status --all\` lists them.`]
      : [];
  return [heading, ...body, ...more.flatMap((text) => prose("", text, screen))];
}

function describeSource({ fleet, file, watcher, observedAt }: FleetStatus, now: number): string {
  const by = watcher ? `, watched by pid ${watcher.pid} on ${watcher.host}` : "";
  const seen = observedAt ? `, seen ${span(now - Date.parse(observedAt))} ago` : "";
  return `Fleet ${fleet}${by}${seen}.\nSpec: ${file}`;
}

function prose(lead: string, text: string, { width }: Screen): string[] {
  return paragraph(lead, text, width === Infinity ? width : Math.min(width, WIDEST_PROSE));
}

function familyOf(row: Row): string {
  return "worker" in row ? row.worker : row.name;
}
