import { type Call, outputOf } from "./call.ts";
import { SlurmError } from "./error.ts";
import { parseGpus } from "./gres.ts";
import { parseSlurmDuration } from "./time.ts";
import type { ClusterNode } from "./types.ts";

/** With a suffix and no width, sinfo cuts nothing short. */
const FORMAT = "NodeList,Partition,Available,Time,StateLong,CPUsState,Memory,AllocMem,Gres,GresUsed,Features"
  .split(",")
  .map((field) => `${field}:|`)
  .join(",");

/** The same fields, in the same order. `CPUsState` is allocated/idle/other/total. */
const ROW = new RegExp(
  [
    "^(?<name>[^|]+)",
    "(?<partition>[^|*]+)(?<star>\\*?)",
    "(?<available>[^|]+)",
    "(?<time>[^|]+)",
    "(?<state>[^|]+)",
    "\\d+/(?<idleCpus>\\d+)/\\d+/(?<cpus>\\d+)",
    "(?<memory>\\d+)",
    "(?<usedMemory>\\d+)",
    "(?<gres>[^|]*\\|[^|]*)",
    "(?<features>.*)",
    "$",
  ].join("\\|"),
);

/**
 * The states in which a node takes jobs, now or once it has room. It may be powered off (`~`) or powering up
 * (`#`), planned for another job (`-`) or completing one (`+`). Any other word or suffix closes it.
 */
const OPEN_STATE = /^(idle|mix(ed)?|alloc(ated)?|comp(leting)?|planned|plnd)[~#+-]*$/i;

/** How much of an unreadable line a message quotes. */
const LONGEST_QUOTE = 200;

export async function listNodes(call: Call): Promise<ClusterNode[]> {
  const result = await call("sinfo", ["--all", "--Node", "--noheader", `--Format=${FORMAT}`]);
  return parseNodes(outputOf("sinfo", result));
}

export function parseNodes(output: string): ClusterNode[] {
  const lines = output.split("\n").map((line) => line.trim());
  // A site's banner may come first. After it, a line that cannot be read might have been a node.
  const first = lines.findIndex((line) => ROW.test(line));
  if (first < 0) throw garbled(output.trim());
  return lines.slice(first).filter(Boolean).map(nodeReader());
}

/** Thousands of nodes have only a few time limits, feature lists and GRES counts between them. */
function nodeReader(): (line: string) => ClusterNode {
  const timeOf = remembering(parseSlurmDuration);
  const featuresOf = remembering((text) => (text === "" || text === "(null)" ? [] : text.split(",")));
  const gpusOf = remembering((text) => {
    const [configured = "", used = ""] = text.split("|");
    return parseGpus(configured, used);
  });
  return (line) => {
    const fields = ROW.exec(line)?.groups;
    if (!fields) throw garbled(line);
    const { name = "", partition = "", time = "", state = "", gres = "", features = "" } = fields;
    const memory = Number(fields.memory);
    return {
      name,
      partition,
      defaultPartition: fields.star === "*",
      maxTimeMs: timeOf(time),
      usable: fields.available === "up" && OPEN_STATE.test(state),
      features: featuresOf(features),
      cpus: { total: Number(fields.cpus), free: Number(fields.idleCpus) },
      memoryMb: { total: memory, free: Math.max(0, memory - Number(fields.usedMemory)) },
      // Which GPUs are in use does not matter, and would make every line differ.
      gpus: gpusOf(gres.replace(/\(IDX:[^)]*\)/g, "")),
    };
  };
}

function remembering<T>(read: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    const value = known.get(text) ?? read(text);
    known.set(text, value);
    return value;
  };
}

function garbled(text: string): SlurmError {
  const came = text === "" ? "nothing" : JSON.stringify(text.slice(0, LONGEST_QUOTE));
  return new SlurmError(`Expected a line for each node from sinfo, but got ${came}.`, "garbled");
}
