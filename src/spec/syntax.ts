import { type ErrorCode, type ParsedNode, parseDocument } from "yaml";
import type { Problem } from "./problems.ts";

export const TOO_DEEP = "This is nested too deeply. Check the brackets and the indentation.";
export const QUOTE_IT = "YAML gives the first character of this value a meaning. Put the value in quotes.";

/** Pasted from a web page or a chat, these look like a space or like nothing, and YAML reads them as letters. */
export const FALSE_SPACE = /[\u00A0\u2000-\u200B\u202F\u2060\u3000\uFEFF]/;
export const RETYPE_IT =
  "This holds a no-break or invisible space. Retype it, or quote the value if it is meant.";

const INDENT = "The indentation does not line up. Start the keys of one mapping in the same column.";
const COLON =
  'This is not one "key: value". Check the indentation and the space after the colon, and quote a value that holds ": ".';

/** In our own words, because the library's can quote the line, and the line can hold a secret. */
const MESSAGES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "A tab is used for indentation, which YAML forbids. Use spaces.",
  MULTIPLE_DOCS: 'A second YAML document starts here. Remove the "---", or give each fleet its own file.',
  BAD_INDENT: `${INDENT} Close any open bracket above.`,
  BLOCK_AS_IMPLICIT_KEY: COLON,
  MULTILINE_IMPLICIT_KEY: COLON,
  BLOCK_IN_FLOW: "An indented block sits inside brackets. Close the bracket, or add the missing comma.",
  BAD_DQ_ESCAPE: "This backslash is not an escape that YAML knows. Use single quotes, or double it.",
  BAD_SCALAR_START: QUOTE_IT,
  TAG_RESOLVE_FAILED: QUOTE_IT,
  MISSING_CHAR:
    "A closing quote or bracket, a comma, a colon or a space is missing here. Add it, or check the indentation.",
  RESOURCE_EXHAUSTION: TOO_DEEP,
};

/** Only the first syntax error is reported: the later ones follow from it. */
export function parseSyntax(text: string): { root: ParsedNode | null } | { problem: Problem } {
  // The library's own check for repeated keys is quadratic; tree.ts does it in passing.
  const { contents, errors } = parseDocument(text, {
    schema: "failsafe",
    uniqueKeys: false,
    prettyErrors: false,
  });
  const error = errors.find(({ code }) => code === "TAB_AS_INDENT") ?? errors[0];
  if (error === undefined) return { root: contents };
  const pasted = pasteProblem(text, error.pos[0]);
  if (pasted !== undefined) return { problem: pasted };
  const message =
    MESSAGES[error.code] ?? "This is not valid YAML. Check the quotes, brackets and indentation.";
  return { problem: { offset: error.pos[0], message } };
}

/** The parser notices a false space only on its line or the next, and then blames the indentation. */
function pasteProblem(text: string, offset: number): Problem | undefined {
  if (text.startsWith("```", offset))
    return { offset, message: "This is a Markdown fence. Remove the ``` lines." };
  const start = text.lastIndexOf("\n", text.lastIndexOf("\n", offset) - 1) + 1;
  const end = `${text}\n`.indexOf("\n", offset);
  const found = text.slice(start, end).search(FALSE_SPACE);
  return found < 0 ? undefined : { offset: start + found, message: RETYPE_IT };
}
