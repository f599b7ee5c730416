import { plural } from "../../system/plural.ts";
import { paint, type Screen, type Style } from "../../view/screen.ts";
import { paragraph } from "../../view/text.ts";
import type { Finding } from "./finding.ts";

const MARKS: Record<Finding["level"], [string, Style]> = {
  ok: ["ok", "green"],
  warning: ["warn", "yellow"],
  problem: ["FAIL", "red"],
};

/** Of one level and topic. More would scroll the rest away. */
const MOST_SHOWN = 8;

export function report(findings: Finding[], screen: Screen): string {
  const topicWidth = Math.max(...findings.map(({ topic }) => topic.length));
  const indent = " ".repeat(topicWidth + 8);
  const seen = new Map<string, number>();
  const shown = findings.filter(({ level, topic }) => {
    const count = (seen.get(level + topic) ?? 0) + 1;
    seen.set(level + topic, count);
    return count <= MOST_SHOWN;
  });
  const lines = shown.flatMap(({ level, topic, message, remedy }) => {
    const [mark, style] = MARKS[level];
    const [first = "", ...rest] = paragraph(indent, message, screen.width);
    return [
      `${paint(screen, style, mark.padEnd(4))}  ${topic.padEnd(topicWidth)}  ${first.slice(indent.length)}`,
      ...rest,
      ...(remedy
        ? paragraph(indent, `Fix: ${remedy}`, screen.width).map((line) => paint(screen, "bold", line))
        : []),
    ];
  });
  const hidden = findings.length - shown.length;
  const counts = (["problem", "warning"] as const).flatMap((level) => {
    const count = findings.filter((one) => one.level === level).length;
    return count > 0 ? plural(count, level) : [];
  });
  const more = hidden > 0 ? ` ${hidden} findings are not shown; --json has all.` : "";
  return [...lines, "", `${counts.join(", ") || "All is well"}.${more}`].join("\n");
}
