import prettyMilliseconds from "pretty-ms";
import * as z from "zod";
import { DAY } from "../../system/clock.ts";
import { isUserError } from "../../system/errors.ts";
import { parseDuration, parseTimeLimit } from "../duration.ts";
import { MAX_COUNT } from "../limits.ts";
import { parseMemory } from "../memory.ts";
import { quote, refuse } from "../refuse.ts";
import { closest, suggest } from "../suggest.ts";

// Every scalar arrives as the text that was typed. `meta` tells editors which YAML types may spell it.

export const text = z.string().meta({ type: ["string", "number", "boolean"] });

export const filled = text.refine(
  (value) => value.trim() !== "",
  "This is empty. Give it a value, or remove it.",
);

export const memory = parsed(parseMemory);

export const timeLimit = parsed(parseTimeLimit).meta({ type: ["string", "integer"] });

/** A bare number is minutes only in `time`, where Slurm's users expect it. */
export const shortestTime = parsed((value) =>
  /[:-]/.test(value) ? value : `${parseDuration(value)}ms`,
).pipe(timeLimit);

export const flag = parsed(parseFlag).meta({ type: "boolean" });

export const span = durationOr("never");

/** A name that Slurm defines, or a list or expression of them. */
export const slurmWord = matching(
  /^(?!-)[!#-&(-~]+$/,
  "is not a name that Slurm takes. Write it without spaces, quotes or accents.",
);

export const httpUrl = z
  .string()
  .refine(
    (value) => /^https?:\/\/\S+$/i.test(value) && URL.canParse(value),
    "This is not an HTTP URL. Write it like http://127.0.0.1:8080/health.",
  );

function parsed<T>(parse: (value: string) => T) {
  return z.string().transform(guarded(parse));
}

/** Turns a parser's refusal into an issue at the value's place. */
export function guarded<T>(parse: (value: string) => T) {
  return (value: string, context: z.RefinementCtx): T => {
    try {
      return parse(value);
    } catch (error) {
      if (!isUserError(error)) throw error;
      context.addIssue({ code: "custom", message: error.message });
      return z.NEVER;
    }
  };
}

export function matching(pattern: RegExp, complaint: string) {
  return parsed((value) => (pattern.test(value) ? value : refuse(`${quote(value)} ${complaint}`))).meta({
    type: ["string", "number"],
  });
}

export function count(minimum: number, maximum = MAX_COUNT) {
  return parsed((value) => {
    if (/^0\d+$/.test(value)) refuse(`${quote(value)} is ambiguous: it may be octal. Drop the leading zero.`);
    const number = /^\+?\d+(\.0)?$/.test(value.trim()) ? Number(value) : Number.NaN;
    if (number >= minimum && number <= maximum) return number;
    return refuse(
      `${quote(value)} is not a count that fits. Write a whole number from ${minimum} to ${maximum}.`,
    );
  }).meta({ type: "integer", minimum, maximum });
}

export function oneOf<const Word extends string>(...words: Word[]) {
  return parsed(
    (value) =>
      words.find((word) => word === value.toLowerCase()) ??
      refuse(`${quote(value)} is unknown. ${suggest(value, words)}`),
  ).meta({ enum: words });
}

export function durationOr<const Word extends string>(...words: Word[]) {
  return parsed((value): Word | number => {
    const word = words.find((each) => each === value.toLowerCase());
    if (word !== undefined) return word;
    if (/\d/.test(value)) return parseDuration(value);
    const remedy = closest(value, words)
      ? suggest(value, words)
      : `Write one like 30m, or ${words.join(" or ")}.`;
    return refuse(`${quote(value)} is not a duration. ${remedy}`);
  }).meta({ examples: [...words, "30m"] });
}

/** A wait that becomes a timer. A day keeps it well inside what `setTimeout` can count. */
export function interval(shortest: number) {
  return parsed((value) => {
    const milliseconds = parseDuration(value);
    if (milliseconds >= shortest && milliseconds <= DAY) return milliseconds;
    return refuse(`${quote(value)} is out of range. Use from ${prettyMilliseconds(shortest)} to 1d.`);
  });
}

export function parseFlag(value: string): boolean {
  if (/^(true|yes|on)$/i.test(value)) return true;
  if (/^(false|no|off)$/i.test(value)) return false;
  return refuse(`${quote(value)} is neither true nor false. Write one of those.`);
}
