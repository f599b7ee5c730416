/** `problem`: something will not work. `warning`: it may not, or only for a while. Both say what to do. */
export type Finding = { topic: string; message: string } & (
  | { level: "ok"; remedy?: undefined }
  | { level: "warning" | "problem"; remedy: string }
);

/** More names than this say nothing new. */
const MOST_NAMED = 3;

export function ok(topic: string, message: string): Finding {
  return { level: "ok", topic, message };
}

export function warning(topic: string, message: string, remedy: string): Finding {
  return { level: "warning", topic, message, remedy };
}

export function problem(topic: string, message: string, remedy: string): Finding {
  return { level: "problem", topic, message, remedy };
}

/** For the messages of the rest of the program, whose last sentence is the remedy. */
export function problemFrom(topic: string, text: string): Finding {
  const [, message = text, remedy = "Mend that, and run `reconcile doctor` again."] =
    /^(.*\.) ([A-Z].*)$/s.exec(text) ?? [];
  return problem(topic, message, remedy);
}

export function someOf(names: string[]): string {
  const more = names.length - MOST_NAMED;
  return more > 1 ? `${names.slice(0, MOST_NAMED).join(", ")} and ${more} more` : names.join(", ");
}

/** Says once what holds for several resources, so that a large fleet's report stays short. */
export function folded(found: [name: string, finding: Finding][]): Finding[] {
  const groups = new Map<string, { finding: Finding; names: Set<string> }>();
  for (const [name, finding] of found) {
    const key = JSON.stringify(finding);
    groups.set(key, { finding, names: (groups.get(key)?.names ?? new Set<string>()).add(name) });
  }
  return [...groups.values()].map(({ finding, names }) => ({
    ...finding,
    message: `${someOf([...names])}: ${finding.message}`,
  }));
}
