import { refractor } from "refractor";
import docker from "refractor/docker";
import jsx from "refractor/jsx";
import toml from "refractor/toml";
import tsx from "refractor/tsx";
import type { Row } from "./files.ts";

for (const syntax of [docker, jsx, toml, tsx]) refractor.register(syntax);

/** Endings and names that the highlighter does not know a language by. */
const languages = new Map(
  Object.entries({
    c: ["h"],
    cpp: ["cc", "cxx", "hpp"],
    javascript: ["mjs", "cjs"],
    json: ["jsonc"],
    makefile: ["mk"],
    markup: ["htm", "vue", "svelte"],
    rust: ["rs"],
    typescript: ["mts", "cts"],
  }).flatMap(([language, endings]) => endings.map((ending) => [ending, language])),
);

const tokenTypes = {
  comment: ["comment", "prolog", "doctype", "cdata"],
  keyword: ["keyword", "atrule", "important", "tag", "selector"],
  string: ["string", "char", "attr-value", "regex", "url"],
  constant: ["number", "boolean", "constant", "symbol", "builtin", "variable", "attr-name"],
  name: ["function", "class-name", "property", "key", "title"],
  plain: ["interpolation", "script"],
};
export type TokenKind = keyof typeof tokenTypes;
const kinds = Object.keys(tokenTypes) as TokenKind[];

/** A stretch of a line: what it is, and how long. */
export type Token = [kind: TokenKind, length: number];

export interface Source {
  name: string;
  rows: Pick<Row, "kind" | "text">[];
}

type Tree = ReturnType<typeof refractor.highlight>["children"];

function tokenize(lines: string[], language: string): Token[][] {
  const tokens: Token[][] = [[]];
  function walk(tree: Tree, kind: TokenKind): void {
    for (const node of tree) {
      if (node.type === "element") {
        const types = String(node.properties.className).split(",");
        walk(node.children, kinds.find((it) => tokenTypes[it].some((type) => types.includes(type))) ?? kind);
      } else if (node.type === "text") {
        for (const [index, { length }] of node.value.split("\n").entries()) {
          if (index > 0) tokens.push([]);
          const last = tokens.at(-1)?.at(-1);
          if (last?.[0] === kind) last[1] += length;
          else if (length > 0) tokens.at(-1)?.push([kind, length]);
        }
      }
    }
  }
  walk(refractor.highlight(lines.join("\n"), language).children, "plain");
  return tokens;
}

/**
 * The tokens of each row, or none in a language that is not known. A hunk is read as two texts, before and
 * after, so that a comment or a string keeps its colour over several lines.
 */
export function tokensOf({ name, rows }: Source): Token[][] {
  const ending = name.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  const language = languages.get(ending) ?? ending;
  if (!refractor.listLanguages().includes(language)) return [];
  const tokens: Token[][] = rows.map(() => []);
  const hunks: { index: number; kind: Row["kind"]; text: string }[][] = [];
  for (const [index, row] of rows.entries()) {
    if (row.kind === "hunk") hunks.push([]);
    else hunks.at(-1)?.push({ index, ...row });
  }
  for (const hunk of hunks) {
    for (const absent of ["add", "del"]) {
      const side = hunk.filter(({ kind }) => kind !== absent);
      const found = tokenize(
        side.map(({ text }) => text),
        language,
      );
      for (const [at, { index }] of side.entries()) tokens[index] = found[at] ?? [];
    }
  }
  return tokens;
}
