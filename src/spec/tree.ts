import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from "yaml";
import { MAX_DEPTH, MAX_EXPANDED_BYTES } from "./limits.ts";
import type { Path, Problem } from "./problems.ts";
import { FALSE_SPACE, QUOTE_IT, RETYPE_IT, TOO_DEEP } from "./syntax.ts";

/** What a value costs beyond its text, so that aliases of empty values count too. */
const NODE_BYTES = 16;

/** YAML reads a lone `~` as null, but nobody who writes `dir: ~` means that. */
const FOLDER_KEYS = new Set(["dir", "workerDirRoot"]);

const PLAIN_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|merge)$/;

interface Place {
  key: number;
  value: number;
}

/**
 * A YAML document as plain data that remembers where it came from. Every scalar is its text as typed, so
 * `1.10` and `no` lose nothing. A key with nothing after it is null, and one set to `null` is undefined.
 * Unlike the library's `toJS`, it follows an alias in constant time.
 */
export class Tree {
  readonly value: unknown;
  readonly problems: Problem[] = [];
  /** False where values are missing from it, so that checking it further would only mislead. */
  whole = true;
  readonly #places = new Map<unknown, Map<PropertyKey, Place>>();
  readonly #anchors = new Map<string, { value: unknown; bytes: number }>();
  #bytes = 0;

  constructor(root: ParsedNode | null) {
    this.value = this.#read(root, 0);
  }

  /** Where `path` is missing, the place of the nearest key that holds it. */
  offsetOf(path: Path, part?: "key"): number {
    let parent = this.value;
    let place: Place = { key: 0, value: 0 };
    for (const key of path) {
      const next = this.#places.get(parent)?.get(key);
      if (next === undefined) return place.key;
      place = next;
      parent = (parent as Record<PropertyKey, unknown>)[key];
    }
    return part === "key" || typeof parent !== "string" ? place.key : place.value;
  }

  #read(node: ParsedNode | null, depth: number, isText = false): unknown {
    if (node === null || this.#bytes > MAX_EXPANDED_BYTES) return null;
    if (depth > MAX_DEPTH) return this.#abandon(node, TOO_DEEP);
    if (isAlias(node)) return this.#follow(node, node.source);
    if (node.tag !== undefined && !PLAIN_TAG.test(node.tag)) return this.#abandon(node, QUOTE_IT);
    const before = this.#bytes;
    this.#bytes += NODE_BYTES;
    let value: unknown;
    if (isScalar(node)) value = this.#scalar(node, isText);
    else value = isMap(node) ? this.#mapping(node, depth + 1) : this.#list(node, depth + 1);
    if (node.anchor) this.#anchors.set(node.anchor, { value, bytes: this.#bytes - before });
    return value;
  }

  #follow(node: ParsedNode, name: string): unknown {
    const anchor = this.#anchors.get(name);
    if (anchor === undefined) {
      return this.#abandon(
        node,
        "This alias has no anchor above it. Define it with &, or quote text that starts with *.",
      );
    }
    this.#bytes += anchor.bytes;
    if (this.#bytes <= MAX_EXPANDED_BYTES) return anchor.value;
    return this.#abandon(
      node,
      `Aliases expand the spec past ${MAX_EXPANDED_BYTES / 2 ** 20} MiB. Use fewer of them.`,
    );
  }

  #scalar(node: Scalar.Parsed, isText: boolean): string | null | undefined {
    const { source, type } = node;
    this.#bytes += source.length;
    if (source.includes("\0"))
      this.#note(node, "This holds a NUL character, which no program can be given. Remove it.");
    if (type !== "PLAIN") return source;
    if (source === "") return null;
    if (FALSE_SPACE.test(source)) return this.#abandon(node, RETYPE_IT);
    return !isText && /^(~|null|Null|NULL)$/.test(source) ? undefined : source;
  }

  #list(node: YAMLSeq.Parsed, depth: number): unknown[] {
    const list = node.items.map((item) => this.#read(item, depth, true));
    this.#places.set(
      list,
      new Map(node.items.map(({ range: [at] }, index) => [index, { key: at, value: at }])),
    );
    return list;
  }

  #mapping(node: YAMLMap.Parsed, depth: number): Record<string, unknown> {
    const mapping: Record<string, unknown> = {};
    const places = new Map<PropertyKey, Place>();
    const written = new Set<string>();
    this.#places.set(mapping, places);
    for (const pair of node.items) {
      const key = this.#read(pair.key, depth, true);
      if (typeof key !== "string" || key === "__proto__") {
        if (this.whole)
          this.#abandon(
            pair.key,
            "This cannot be a key. Use a plain word, or quote a value that starts with {.",
          );
        continue;
      }
      const isHome = FOLDER_KEYS.has(key) && isScalar(pair.value) && pair.value.source === "~";
      const value = this.#read(pair.value, depth, isHome);
      if (key === "<<") this.#merge(pair.key, value, mapping, places);
      else if (written.has(key))
        this.#note(pair.key, "Duplicate key: this mapping already has it. Remove or rename one.");
      else {
        written.add(key);
        mapping[key] = value;
        places.set(key, { key: pair.key.range[0], value: (pair.value ?? pair.key).range[0] });
      }
    }
    return mapping;
  }

  #merge(
    node: ParsedNode,
    sources: unknown,
    mapping: Record<string, unknown>,
    places: Map<PropertyKey, Place>,
  ) {
    for (const source of [sources].flat()) {
      if (!isMapping(source)) {
        if (this.whole)
          this.#abandon(node, "Only a mapping can be merged. Write <<: *name, with &name on a mapping.");
        continue;
      }
      for (const [key, place] of this.#places.get(source) ?? []) {
        if (places.has(key)) continue;
        mapping[String(key)] = source[String(key)];
        places.set(key, place);
      }
    }
  }

  #note(node: ParsedNode, message: string): void {
    this.problems.push({ offset: node.range[0], message });
  }

  #abandon(node: ParsedNode, message: string): null {
    this.#note(node, message);
    this.whole = false;
    return null;
  }
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
