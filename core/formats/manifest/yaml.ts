import {
  type Alias,
  type ErrorCode,
  isAlias,
  isMap,
  isScalar,
  LineCounter,
  type ParsedNode,
  parseAllDocuments,
  type Scalar,
  type YAMLError,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { limits } from "../../contracts/limits.ts";
import { storable } from "../text.ts";
import { type Problem, quoted, refusalFor } from "./problems.ts";

/** Every scalar stays as it was typed, so that `test: true` is a command and `1.10` a branch. */
export type Plain = string | null | Plain[] | Mapping;
export type Mapping = { [key: string]: Plain };

export interface ManifestSource {
  root: Plain;
  /** The line of a key or item, or of the nearest thing around it that the file has. */
  lineOf(path: readonly PropertyKey[]): number;
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const useQuotes = `Put the whole value in quotes, like 'echo "a: b"' or "*.sql".`;
const checkIndentation =
  "Write each key as key: value, indented like its neighbours, and put a value with special characters in quotes.";

const syntaxErrors: Partial<Record<ErrorCode, Omit<Problem, "line">>> = {
  TAB_AS_INDENT: { message: "The line is indented with a tab.", remedy: "Indent with spaces." },
  BLOCK_AS_IMPLICIT_KEY: {
    message: 'A value has ": " in it, or the next line is indented too far.',
    remedy: checkIndentation,
  },
  BAD_SCALAR_START: { message: "A value starts with a character that YAML reserves.", remedy: useQuotes },
  BAD_DQ_ESCAPE: {
    message: "A backslash in double quotes starts an escape that YAML does not have.",
    remedy: "Use single quotes around the value.",
  },
};

/** A value, with how large and how deep it is once its aliases are written out. */
interface Measured {
  value: Plain;
  size: number;
  height: number;
}

const sizeOfANode = 8;
const mostAliased = 4 * limits.manifestBytes;

/**
 * Turns YAML nodes into plain values. The library's own conversion forgets lines, and its checks
 * for repeated keys and its alias look-ups take quadratic time.
 */
class Reader {
  readonly problems: Problem[] = [];
  readonly lines = new WeakMap<object, Map<string, number>>();
  private readonly anchors = new Map<string, Measured>();
  private aliased = 0;

  constructor(private readonly counter: LineCounter) {}

  read(node: ParsedNode | null, depth: number): Measured {
    if (node === null) return { value: null, size: sizeOfANode, height: 0 };
    if (isAlias(node)) return this.alias(node, depth);
    // YAML would silently drop the "!" of `lint: ! grep TODO`, and with it the command's meaning.
    if (node.tag?.startsWith("!")) this.report(node, "A value starts with !, which YAML drops.", useQuotes);
    if (!isScalar(node) && depth >= limits.manifestDepth) throw tooDeep(this.line(node));
    const measured = isScalar(node)
      ? this.scalar(node)
      : isMap(node)
        ? this.mapping(node, depth)
        : this.list(node, depth);
    if (node.anchor) this.anchors.set(node.anchor, measured);
    return measured;
  }

  line(node: ParsedNode): number {
    return this.counter.linePos(node.range[0]).line;
  }

  private report(node: ParsedNode, message: string, remedy: string): void {
    this.problems.push({ line: this.line(node), message, remedy });
  }

  private scalar(node: Scalar.Parsed): Measured {
    const text = node.source;
    if (storable(text) !== text) this.report(node, `${quoted(text)} has a broken character.`, "Remove it.");
    if (node.type === "PLAIN" && /^[“”‘’„]/.test(text)) {
      this.report(
        node,
        `${quoted(text)} has curly quotes, which YAML keeps.`,
        'Use straight quotes: "like these".',
      );
    }
    const empty = node.type === "PLAIN" && /^(?:|~|null|Null|NULL)$/.test(text);
    return { value: empty ? null : text, size: sizeOfANode + text.length, height: 0 };
  }

  private alias(node: Alias.Parsed, depth: number): Measured {
    const target = this.anchors.get(node.source);
    if (!target) {
      this.report(node, `${quoted(`*${node.source}`)} names no anchor that ends above it.`, useQuotes);
      return this.read(null, depth);
    }
    if (depth + target.height > limits.manifestDepth) throw tooDeep(this.line(node));
    this.aliased += target.size;
    if (this.aliased > mostAliased) {
      const message = `Its aliases expand past the limit of ${mostAliased / 1024} KB.`;
      throw refusalFor([{ line: this.line(node), message, remedy: "Use fewer aliases." }], "too_large");
    }
    return target;
  }

  private list(node: YAMLSeq.Parsed, depth: number): Measured {
    const items = node.items.map((item) => this.read(item, depth + 1));
    const value = items.map((item) => item.value);
    this.lines.set(value, new Map(node.items.map((item, index) => [String(index), this.line(item)])));
    return around(value, items);
  }

  private mapping(node: YAMLMap.Parsed, depth: number): Measured {
    const value: Mapping = Object.create(null);
    const lines = new Map<string, number>();
    const children: Measured[] = [];
    const merged: Mapping[] = [];
    for (const pair of node.items) {
      const key = this.read(pair.key, depth + 1);
      const child = this.read(pair.value, depth + 1);
      children.push(key, child);
      const name = key.value;
      if (typeof name !== "string") {
        this.report(pair.key, "A key is missing or is not a plain name.", checkIndentation);
      } else if (name === "<<") {
        for (const source of [child.value].flat()) {
          if (isMapping(source)) merged.push(source);
          else this.report(pair.key, "<< can only merge keys.", "Write <<: *name, for an anchor on keys.");
        }
      } else if (name === "__proto__") {
        this.report(pair.key, '"__proto__" cannot be used as a name.', "Choose another name.");
      } else if (lines.has(name)) {
        this.report(
          pair.key,
          `${quoted(name)} is already on line ${lines.get(name)}.`,
          "Keep one of the two.",
        );
      } else {
        value[name] = child.value;
        lines.set(name, this.line(pair.key));
      }
    }
    for (const source of merged) {
      for (const [name, line] of this.lines.get(source) ?? []) {
        if (lines.has(name)) continue;
        value[name] = source[name] ?? null;
        lines.set(name, line);
      }
    }
    this.lines.set(value, lines);
    return around(value, children);
  }
}

function around(value: Plain, children: readonly Measured[]): Measured {
  return {
    value,
    size: children.reduce((sum, child) => sum + child.size, sizeOfANode),
    height: 1 + children.reduce((most, child) => Math.max(most, child.height), 0),
  };
}

function tooDeep(line: number): Error {
  const message = `It is nested deeper than the limit of ${limits.manifestDepth} levels.`;
  return refusalFor([{ line, message, remedy: "Remove the nesting: no key needs it." }], "too_large");
}

/** Only the first error of each kind: one slip makes the parser stumble over the lines after it too. */
function syntaxRefusal(errors: readonly YAMLError[], counter: LineCounter): Error {
  const lineOf = (error: YAMLError): number => counter.linePos(error.pos[0]).line;
  const exhausted = errors.find(({ code }) => code === "RESOURCE_EXHAUSTION");
  if (exhausted) return tooDeep(lineOf(exhausted));
  const tabs = errors.filter(({ code }) => code === "TAB_AS_INDENT");
  const firsts = new Map(errors.toReversed().map((error) => [error.code, error]));
  return refusalFor(
    (tabs.length > 0 ? tabs : [...firsts.values()]).map((error) => ({
      line: lineOf(error),
      ...(syntaxErrors[error.code] ?? {
        message: `This is not valid YAML: ${quoted(error.message)}.`,
        remedy: checkIndentation,
      }),
    })),
  );
}

/** Undoes what editors and web pages do to text. A no-break space in a command would not be seen, and fail. */
function asMeant(text: string): string {
  const meant = text
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/[\u00a0\u202f]/g, " ");
  const line = meant.split("\n").findIndex((typed) => typed.startsWith("```")) + 1;
  if (line === 0) return meant;
  const remedy = "Remove the lines that start with ```.";
  throw refusalFor([{ line, message: "A Markdown code fence was pasted with it.", remedy }]);
}

export function readYaml(text: string): ManifestSource {
  const counter = new LineCounter();
  const documents = parseAllDocuments(asMeant(text), {
    schema: "failsafe",
    resolveKnownTags: false,
    lineCounter: counter,
    prettyErrors: false,
    uniqueKeys: false,
  });
  const errors = documents.flatMap((document) => document.errors);
  if (errors.length > 0) throw syntaxRefusal(errors, counter);

  const reader = new Reader(counter);
  let root: Plain = null;
  for (const { contents } of documents) {
    const { value } = reader.read(contents, 0);
    if (contents === null || value === null) continue;
    if (root === null) root = value;
    else {
      const remedy = "Remove the --- line above it.";
      reader.problems.push({
        line: reader.line(contents),
        message: "A second document starts here.",
        remedy,
      });
    }
  }
  if (reader.problems.length > 0) throw refusalFor(reader.problems);

  function lineOf(path: readonly PropertyKey[]): number {
    let line = 1;
    let value = root;
    for (const key of path.map(String)) {
      if (value === null || typeof value === "string") break;
      line = reader.lines.get(value)?.get(key) ?? line;
      value = (Array.isArray(value) ? value[Number(key)] : value[key]) ?? null;
    }
    return line;
  }
  return { root, lineOf };
}
