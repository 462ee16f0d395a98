import { parse, type Statement } from "unbash";
import { Text } from "./source.ts";

/** `a && b` is two statements, unless `a` is a condition. */
function piecesOf(
  { command, pos, end, background }: Statement,
  script: string,
): { pos: number; end: number }[] {
  const isChain = !background && command.type === "AndOr" && command.operators.every((it) => it === "&&");
  return isChain && !/^(?:\[|test |grep |command )/.test(script.slice(pos))
    ? [...command.commands]
    : [{ pos, end }];
}

/** The top-level statements of a script, each with its line. Null if it is not valid shell. */
export function statementsOf({ value: script, file, line }: Text): Text[] | null {
  const { commands, errors } = parse(script.replace(/\$\{\{ .*? \}\}/g, (it) => "x".repeat(it.length)));
  if (errors?.length) return null;
  let [passed, lines] = [0, line];
  return commands.flatMap((statement, index) => {
    const hasDocument = /<<(?!<)/.test(script.slice(statement.pos, statement.end));
    // A here-document's body lies after the end of its statement.
    const pieces = hasDocument
      ? [{ pos: statement.pos, end: commands[index + 1]?.pos ?? script.length }]
      : piecesOf(statement, script);
    return pieces.map(({ pos, end }) => {
      lines += script.slice(passed, pos).split("\n").length - 1;
      passed = pos;
      const text = script
        .slice(pos, end)
        .trim()
        .replace(/(?<!\\);$/, "");
      return new Text(statement.background && !text.endsWith("&") ? `${text} &` : text, file, lines);
    });
  });
}
