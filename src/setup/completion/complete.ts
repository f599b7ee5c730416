import type { Command, Option } from "commander";

/** A word, and what it means. */
export type Candidate = [word: string, description: string];

/** `files` and `commands` are left to the shell. */
export type Completion = Candidate[] | "files" | "commands";

export type NameKind = "allocation" | "worker";

/** The fleet's names of those kinds. `file` is the line's own `-f`. */
export type Names = (kinds: NameKind[], file: string | undefined) => Promise<Candidate[]>;

/** The commands whose name argument takes only one kind. */
const KINDS: Record<string, NameKind[]> = {
  jobid: ["allocation"],
  lanes: ["allocation"],
  logs: ["worker"],
  attach: ["worker"],
};

/** What can stand as the last of `words`, which are all that follows the program's name. */
export async function complete(program: Command, words: string[], names: Names): Promise<Completion> {
  const typed = words.at(-1) ?? "";
  const { command, awaiting, operands, literal, file } = readLine(program, words.slice(0, -1));
  const runsCommand = command.name() === "exec";
  if (runsCommand && operands > 0) return "files";
  if (literal) return runsCommand ? "commands" : [];

  const starting = (found: Completion, lead = ""): Completion =>
    typeof found === "string"
      ? found
      : found
          .map(([word, text]): Candidate => [lead + word, text])
          .filter(([word]) => word.startsWith(typed));
  const valuesOf = async (option: Option | undefined): Promise<Completion> => {
    if (option?.argChoices) return bare(option.argChoices);
    if (option?.long === "--allocation") return names(["allocation"], file);
    return /<(file|folder)>/.test(option?.flags ?? "") ? "files" : [];
  };
  if (awaiting) return starting(await valuesOf(awaiting));
  const [lead, flag] = /^(--[^=]+)=/.exec(typed) ?? [];
  if (flag) return starting(await valuesOf(optionOf(command, flag)), lead);

  const help = command.createHelp();
  if (typed.startsWith("-")) {
    return starting(
      help.visibleOptions(command).map((option) => [option.long ?? option.flags, option.description]),
    );
  }
  if (runsCommand) return "commands";
  const parent = command.commands.length > 0 ? command : undefined;
  if (parent)
    return operands > 0
      ? []
      : starting(help.visibleCommands(parent).map((one) => [one.name(), one.description()]));

  const argument =
    command.registeredArguments[operands] ?? command.registeredArguments.find((one) => one.variadic);
  if (argument?.argChoices) return starting(bare(argument.argChoices));
  if (argument?.name().startsWith("file")) return "files";
  return argument ? starting(await names(KINDS[command.name()] ?? ["allocation", "worker"], file)) : [];
}

/** Where the words so far have led. */
function readLine(program: Command, words: string[]) {
  let command = program;
  let awaiting: Option | undefined;
  let file: string | undefined;
  let operands = 0;
  let literal = false;
  for (const word of words) {
    const inner = command.commands.find((one) => one.name() === word || one.aliases().includes(word));
    if (awaiting) {
      if (awaiting.long === "--file") file = word;
      awaiting = undefined;
    } else if (literal) operands++;
    else if (word === "--") literal = true;
    else if (word.startsWith("--file=")) file = word.slice("--file=".length);
    else if (word.startsWith("-")) awaiting = [optionOf(command, word)].find((option) => option?.required);
    else if (inner) command = inner;
    else if (word !== "help" || command.commands.length === 0) operands++;
  }
  return { command, awaiting, operands, literal, file };
}

function optionOf(command: Command, flag: string): Option | undefined {
  return command.options.find(({ short, long }) => flag === short || flag === long);
}

function bare(words: string[]): Candidate[] {
  return words.map((word) => [word, ""]);
}
