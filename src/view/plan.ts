import type { Plan, Step } from "../session/plan.ts";
import { paint, type Screen, type Style } from "./screen.ts";
import { describeGpuHours, describeSize } from "./size.ts";
import { groupBy, paragraph, some } from "./text.ts";

const SIGNS: Record<Step["action"], [sign: string, style: Style | undefined, count: string]> = {
  add: ["+", "green", "to add"],
  change: ["~", "yellow", "to change"],
  remove: ["-", "red", "to remove"],
  blocked: ["!", "red", "blocked"],
  keep: [" ", "dim", "unchanged"],
};

/** As in a diff, only a little of what stays is shown. */
const MOST_UNCHANGED = 5;

export function drawPlan({ steps, wanted }: Plan, screen: Screen): string {
  const groups = groupBy(steps, ({ kind, family, action, what, why }) =>
    [kind, family, action, what, why].join(),
  );
  const unchanged = groups.filter(([{ action }]) => action === "keep");
  const shown =
    unchanged.length > MOST_UNCHANGED ? groups.filter(([{ action }]) => action !== "keep") : groups;
  const counts = Object.entries(SIGNS).flatMap(([action, [, , words]]) => {
    const count = steps.filter((step) => step.action === action).length;
    return count > 0 ? `${count} ${words}` : [];
  });
  const verdict = unchanged.length === groups.length ? "Nothing to do" : "Plan";
  const summary = `${verdict}: ${counts.join(", ") || "the fleet is empty"}.\nThe spec holds ${describeGpuHours(wanted) ?? "0 GPU-hours a day"}.`;
  const lines = shown.flatMap((group) => drawStep(group, screen));
  return [...lines, ...(lines.length > 0 ? [""] : []), ...paragraph("", summary, screen.width)].join("\n");
}

function drawStep(group: [Step, ...Step[]], screen: Screen): string[] {
  const [{ kind, action, what, why, lane, spec, before }] = group;
  const [sign, style] = SIGNS[action];
  const names = some(
    group.map(({ name }) => name),
    3,
  );
  const [size, sizeBefore] = [spec && describeSize(spec), before && describeSize(before)];
  const resized = sizeBefore !== undefined && sizeBefore !== size;
  const asked = size && !resized && action === "add" ? ` ${size}${lane ? `, on lane ${lane}` : ""}` : "";
  const title = `${kind}${group.length > 1 ? "s" : ""} ${names}: ${what}${asked}`;
  const detail = (lead: string, text: string, style?: Style) =>
    paragraph(lead, text, screen.width).map((line) => paint(screen, style, line));
  return [
    ...detail(`${sign} `, title, style),
    ...(resized ? [...detail("    - ", sizeBefore, "red"), ...detail("    + ", size ?? "", "green")] : []),
    ...(why ? detail("    ", why) : []),
  ];
}
