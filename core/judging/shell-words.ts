import { forEachChild, parse, type SyntaxNode, type Word } from "unbash";

/** What a variable or a command's output will be is not known, so it is written as a wildcard. */
function patternOf({ value, parts }: Word): string {
  if (!parts) return value;
  const flat = parts.flatMap((part) => (part.type === "DoubleQuoted" ? part.parts : part));
  return flat
    .map((part) => ("value" in part ? part.value : part.type === "BraceExpansion" ? part.text : "*"))
    .join("");
}

/**
 * The words of each command in a script, wherever it stands. The list of a `for` counts as a command too.
 *
 * @example
 * commandsIn('cd api && sh "$TOOLS/check.sh"'); // [["cd", "api"], ["sh", "*" + "/check.sh"]]
 */
export function commandsIn(script: string): string[][] {
  const commands: string[][] = [];
  function visit(node: SyntaxNode): void {
    if (node.type === "For") commands.push(["for", ...(node.wordlist ?? []).map(patternOf)]);
    if (node.type === "Assignment" && node.value.type === "Word")
      commands.push(["env", patternOf(node.value)]);
    if (node.type === "Command" && node.name) {
      const words = [node.name, ...node.suffix].flatMap((word) => {
        if (word.type === "Word") return patternOf(word);
        return word.type === "Redirect" && word.operator === "<" && word.target ? patternOf(word.target) : [];
      });
      commands.push(words);
    }
    forEachChild(node, visit);
  }
  visit(parse(script));
  return commands;
}
