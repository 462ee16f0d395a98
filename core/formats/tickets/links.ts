import { isReference } from "./dependencies.ts";
import { isNumberedLink } from "./issue-links.ts";
import type { DependencyText } from "./ticket.ts";

// In a folder of tickets, a dependency may name a file wherever it may name a card.

const markdownLink = /\[([^[\]]{0,300})\]\(<?([^()<>]{1,300}?)>?\)/g;
const fileName = /(?<![^\s"'`*([])[^\s"'`*()[\]]{1,300}\.(?:md|markdown)\b/gi;
const upToExtension = /^.{1,300}?\.(?:md|markdown)\b/i;

export const isMarkdownFile = (name: string): boolean => /\.(?:md|markdown)$/i.test(name);

function decoded(target: string): string {
  try {
    return decodeURIComponent(target);
  } catch {
    return target;
  }
}

/** A link stands for its target if that is a file, and otherwise only for a card or issue that it is labelled with. */
const withoutLinks = (text: string): string =>
  text.replace(markdownLink, (_, label: string, target: string) => {
    const path = decoded(target).replace(/#.*/s, "");
    return isMarkdownFile(path) && !path.includes("://")
      ? `,${path},`
      : `,${(/^#\d+$/.test(label) && !isNumberedLink(target)) || isReference(label) ? label : ""},`;
  });

const bare = (text: string): string =>
  text
    .slice(0, 400)
    .replace(/ \([^()]*\)\.?$/, "")
    .replace(/^[\s"'“‘`*[\]-]+|[\s"'”’`*[\].]+$/g, "");

/**
 * The files that a text names as dependencies, known or not, and the cards and issues among them. Front matter holds
 * nothing but names. Elsewhere the text may be prose, so a name counts only if it is a known file's or ends in `.md`.
 *
 * @example
 * filesNamed({ text: "cart, [Pay](pay.md) and #3", frontMatter: false }, isCart, isIssue); // ["cart", "pay.md", "#3"]
 */
export function filesNamed(
  { text, frontMatter }: DependencyText,
  isKnown: (name: string) => boolean,
  isIssue: (name: string) => boolean,
): string[] {
  function inPiece(piece: string): string[] {
    const name = bare(piece);
    const card = /^(?:(?:card|issue|ticket)s? )?(#\d{1,9})$/i.exec(name)?.[1];
    if (card) return [card];
    if (/^(?:none|null|n\/a|~|)$/i.test(name) || name.includes("://")) return [];
    const known = [name, upToExtension.exec(name)?.[0]].find((it) => it && isKnown(it));
    if (known) return [known];
    if (isIssue(name)) return [name];
    if (frontMatter) return /^(?:#?\d+\s*)+$/.test(name) ? [] : [name];
    return name.match(fileName) ?? [];
  }
  const [listed = ""] = text.split(frontMatter ? /(?:^|\s)#(?!\d)/ : /\.\s/);
  return withoutLinks(listed)
    .split(/[,;]/)
    .flatMap((part) =>
      // A file's own name may have an "and" in it.
      isKnown(bare(part)) ? bare(part) : part.split(/\s(?:and|y|e|&)\s|(?<=\.md)\s/).flatMap(inPiece),
    );
}
