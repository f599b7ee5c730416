import { stringify } from "yaml";
import { formatMemory } from "../../spec/memory.ts";
import type { Offer } from "../site/choose.ts";
import { inWords } from "../site/limits.ts";
import type { Found } from "./repos.ts";

/** More names than this do not fit in a comment. */
const MOST_ALTERNATIVES = 5;

export interface Draft {
  /** The schema's path from the spec's folder. */
  schema?: string;
  fleet?: string;
  name: string;
  offer: Offer;
  /** All that the cluster has for this user. */
  partitions: string[];
  accounts: string[];
  /** Imported from the old scripts. */
  workers: (Found & { running: boolean })[];
  /** Shown as a worker that is commented out. */
  example?: Found;
}

export function renderSpec(draft: Draft): string {
  const { schema, fleet, workers } = draft;
  return [
    ...(schema ? [`# yaml-language-server: $schema=${schema}`] : []),
    "# Nothing is held until you run: reconcile exec -- COMMAND",
    "",
    ...(fleet ? [`fleet: ${scalar(fleet)} # another spec has the default fleet`, ""] : []),
    ...allocationLines(draft),
    "",
    ...(workers.length > 0 ? ["workers:", ...workers.flatMap(importedLines)] : exampleLines(draft.example)),
    "",
  ].join("\n");
}

function allocationLines({ name, offer, partitions, accounts }: Draft): string[] {
  const { size, place, gpuTypes } = offer;
  const field = (key: string, value: string | number | undefined, comment?: string) =>
    value === undefined ? [] : [`    ${key}: ${value}${comment ? ` # ${comment}` : ""}`];
  const choice = (key: string, value: string | undefined, all: string[]) => {
    const others = all.filter((one) => one !== value);
    const listed = [
      ...others.slice(0, MOST_ALTERNATIVES),
      ...(others.length > MOST_ALTERNATIVES ? ["..."] : []),
    ];
    return field(key, value && scalar(value), others.length > 0 ? `or ${listed.join(", ")}` : undefined);
  };
  return [
    "allocations:",
    `  ${name}: # the Slurm job's name`,
    ...field("mode", "on-demand", "or always, to hold a job at all times"),
    ...field("releaseAfterIdle", "30m"),
    ...field("gpus", size.gpus),
    ...(gpuTypes.length > 0 ? ["    gpuTypes: # the first with a free GPU is taken"] : []),
    ...gpuTypes.map((type) => `      - ${scalar(type)}`),
    ...field("cpus", size.cpus),
    ...field("memory", size.memoryMb && formatMemory(size.memoryMb)),
    ...field("time", inWords("time", size.timeMs), "of each job; one that is in use is renewed"),
    ...choice("partition", place.partition, partitions),
    ...choice("account", place.account, accounts),
    ...choice("qos", place.qos, []),
  ];
}

function importedLines({ running, ...repo }: Draft["workers"][number]): string[] {
  const name = scalar(repo.name);
  return [
    running ? `  ${name}: # runs now; \`reconcile restart ${repo.name}\` takes it over` : `  ${name}:`,
    ...(running ? [] : ["    replicas: 0 # set it to 1 to clone the repo and run the worker"]),
    ...cursorLines(repo),
  ];
}

function exampleLines(repo: Found | undefined): string[] {
  const lines = [
    "workers:",
    "  notebook: # any command",
    "    command: [jupyter, lab, --no-browser]",
    ...(repo && repo.name !== "notebook"
      ? [`  ${scalar(repo.name)}: # a Cursor worker, in a clone of its own`, ...cursorLines(repo)]
      : []),
  ];
  return [
    "# Workers run in tmux, and are restarted when they exit. For example:",
    ...lines.map((line) => `# ${line}`),
  ];
}

function cursorLines({ url, branch, postClone }: Found): string[] {
  const repo = stringify({ repo: { url, branch, postClone } }, { lineWidth: 0 });
  return ["cursor: true", ...repo.slice(0, -1).split("\n")].map((line) => line && `    ${line}`);
}

function scalar(text: string): string {
  return stringify(text, { lineWidth: 0, blockQuote: false }).trimEnd();
}
