import * as z from "zod";
import type { Report } from "../problems.ts";
import { suggest } from "../suggest.ts";
import type { Argv } from "../types.ts";
import { guarded, text } from "./values.ts";

const SEPARATOR = " ";
const NO_COMMAND = "The command is empty. Write a program and its arguments as a list, or a shell line.";

const KINDS: Record<string, string> = {
  string: "one value",
  array: "a list",
  object: "keys with values",
  record: "keys with values",
};

const REMEDIES: Record<string, string> = {
  string: 'Quote text that holds ": " or starts with a bracket.',
  array: 'Write it as [a, b], or one "- item" to a line.',
};

/** The JSON Schema of the short form that a value may also take. */
export const shortForms = z.registry<{ type: string }>();

export const command = shorthand(
  "string",
  (line) => (line.trim() === "" ? [] : ["sh", "-c", line]),
  z.array(text).refine((words): words is Argv => Boolean(words[0]?.trim()), NO_COMMAND),
).transform((words) => words as Argv);

/** Checks `value`, and reports each issue. Undefined where there was one. */
export function check<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  report: Report,
): z.output<Schema> | undefined {
  const result = schema.safeParse(value, { error: describeWrongType });
  for (const issue of result.error?.issues ?? []) {
    if (issue.code !== "unrecognized_keys") {
      report(issue.path, issue.message);
      continue;
    }
    const known = issue.message.split(SEPARATOR);
    for (const key of issue.keys) {
      const remedy = () =>
        /[^ -~]/.test(key) ? "It holds a character outside ASCII: retype it." : suggest(key, known);
      report([...issue.path, key], () => `Unknown key. ${remedy()}`, "key");
    }
  }
  return result.data;
}

/** Refuses unknown keys. Zod makes one issue of them all, so its message hands the known keys to `check`. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape).join(SEPARATOR);
  return z.strictObject(shape, { error: ({ code }) => (code === "unrecognized_keys" ? known : undefined) });
}

/** A list whose only item may be written without brackets. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return shorthand("string", (only) => [only], z.array(item));
}

/** Lets one scalar stand for a longer form. A union would do, but its errors cannot say which form was meant. */
export function shorthand<Schema extends z.ZodType>(
  type: string,
  expand: (value: string) => unknown,
  schema: Schema,
) {
  const either = z.preprocess(
    (value, context) => (typeof value === "string" ? guarded(expand)(value, context) : value),
    schema,
  );
  shortForms.add(either, { type });
  return either;
}

/** It names the kind of value that came and never the value, which may be a secret. */
function describeWrongType(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "invalid_type") return undefined;
  const { input, expected } = issue;
  if (input === undefined) return "This is missing or null. Give it a value.";
  if (input === null) return "This has no value. Give it one, or remove it.";
  const came = KINDS[Array.isArray(input) ? "array" : typeof input];
  const remedy = REMEDIES[expected] ?? 'Write each as "key: value", indented on its own line.';
  return `Expected ${KINDS[expected]}, but found ${came}. ${remedy}`;
}
