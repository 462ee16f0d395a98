import { isScalar, LineCounter, parseAllDocuments, visit } from "yaml";
import { inert, storable } from "../../formats/text.ts";

/** The files of a repository. */
export interface Repository {
  paths: string[];
  has(path: string): boolean;
  /** Returns "" for a missing file. */
  text(path: string): string;
}

/** A workflow that cannot be understood. The message starts with its place, and ends with the remedy. */
export class Unreadable extends Error {
  constructor(at: string, cause: string, remedy = "Correct it, or write its commands into the manifest.") {
    super(`${at} cannot be understood: ${cause}. ${remedy}`);
  }
}

/** A value as it was typed, so that the version 3.10 is not 3.1, and where it starts. */
export class Text {
  constructor(
    readonly value: string,
    readonly file: string,
    readonly line: number,
  ) {}

  get at(): string {
    return `${this.file}:${this.line}`;
  }

  with(value: string): Text {
    return new Text(value, this.file, this.line);
  }
}

export type Yaml = Text | Yaml[] | Map<string, Yaml> | undefined;

/** Comes first in a list that has GitLab's tag of this name. */
export const REFERENCE = "!reference";
const MOST_CHARACTERS = 256 * 1024;
const MOST_ALIASES = 5000;

/** Counts the work of reading, since files that name each other can multiply it without end. */
export function budget(at: string, most: number, what: string): () => void {
  let left = most;
  return () => {
    if (--left < 0) throw new Unreadable(at, `it expands to more than ${most} ${what}`);
  };
}

/** The documents of a YAML file, with aliases and `<<` resolved. */
export function documentsOf(repository: Repository, file: string): Yaml[] {
  const text = repository.text(file);
  if (text.length > MOST_CHARACTERS) throw new Unreadable(file, "it is larger than 256 KB");
  const lineCounter = new LineCounter();
  const options = { schema: "failsafe", merge: true, uniqueKeys: false, prettyErrors: false, lineCounter };
  return parseAllDocuments(text, options).map((document) => {
    const [error] = document.errors;
    if (error) {
      const at = `${file}:${lineCounter.linePos(error.pos[0]).line}`;
      throw new Unreadable(at, `it is not valid YAML (${error.message.slice(0, 100)})`);
    }
    try {
      visit(document, {
        Seq(_, node) {
          if (node.tag === REFERENCE) node.items.unshift(document.createNode(REFERENCE));
        },
        Scalar(key, node) {
          if (key === "key" || !isScalar(node)) return;
          const isEmpty = node.type === "PLAIN" && /^(?:~|null)$/.test(String(node.value));
          const line =
            lineCounter.linePos(node.range?.[0] ?? 0).line + (/^BLOCK/.test(node.type ?? "") ? 1 : 0);
          node.value = new Text(isEmpty ? "" : inert(storable(String(node.value ?? ""))), file, line);
        },
        Alias(_, node, path) {
          if (path.some((it) => "anchor" in it && it.anchor === node.source))
            throw new Error("an alias is inside its own anchor");
        },
      });
      return document.toJS({ mapAsMap: true, maxAliasCount: MOST_ALIASES }) ?? undefined;
    } catch (cause) {
      throw new Unreadable(file, `it is not valid YAML (${(cause as Error).message.slice(0, 100)})`);
    }
  });
}

export const get = (node: Yaml, ...keys: string[]): Yaml =>
  keys.reduce((it, key) => (it instanceof Map ? (it.get(key) ?? undefined) : undefined), node);

export function textAt(node: Yaml, ...keys: string[]): Text | undefined {
  const found = get(node, ...keys);
  return found instanceof Text ? found : undefined;
}

export const valueAt = (node: Yaml, ...keys: string[]): string => textAt(node, ...keys)?.value ?? "";

export const entriesOf = (node: Yaml): [string, Yaml][] =>
  node instanceof Map ? [...node].filter(([key]) => typeof key === "string") : [];

/** One value counts as a list of one. Lists inside the list are flattened. */
export const listOf = (node: Yaml): Yaml[] =>
  Array.isArray(node) ? node.flatMap(listOf) : !node || (node instanceof Text && !node.value) ? [] : [node];

export const textsOf = (node: Yaml): Text[] => listOf(node).filter((it) => it instanceof Text);
export const valuesOf = (node: Yaml): string[] => textsOf(node).map(({ value }) => value);

/** The first value anywhere in a node, which tells where the node is. */
export function firstText(node: Yaml): Text | undefined {
  if (!node || node instanceof Text) return node ?? undefined;
  for (const child of node.values()) {
    const found = firstText(child);
    if (found) return found;
  }
  return undefined;
}

/** A path from the repository's root, which is "". */
export function joined(folder: string, path: string): string {
  const parts: string[] = [];
  for (const part of `${path.startsWith("/") ? "" : folder}/${path}`.split("/"))
    if (part === ".." && parts.length > 0) parts.pop();
    else if (part && part !== ".") parts.push(part);
  return (path.startsWith("/") ? "/" : "") + parts.join("/");
}
