import { parse, type Statement } from "unbash";
import { NPM_IN_HOME } from "../installers.ts";
import { UNKNOWN } from "./expressions.ts";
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
  const { commands, errors } = parse(script.replace(new RegExp(UNKNOWN, "g"), (it) => "x".repeat(it.length)));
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

/** Options that share the tests out among machines or cores. Without them, all tests run. */
const SHARING =
  / (?:--(?:shard\w*|partition|splits?|group|(?:max-?)?workers|jobs|parallel\w*|threads)|-[jn])[= ]?(["']?)(?:\w+:)?(?:\$\{\{ [^}]* \}\}|\$\{?CI_NODE_\w+\}?)(?:\/(?:\d+|\$\{\{ [^}]* \}\}|\$\{?\w+\}?))?\1| --shard[= ]\d+\/\d+/gi;

const rewrites: [RegExp, string][] = [
  [SHARING, ""],
  // Where CI tests only what changed, a gate might test nothing.
  [
    /(?<=\b(?:jest|vitest|turbo|lerna|npm|pnpm|yarn)\b.{0,200}) --(?:only-?[cC]hanged|affected|(?:changed(?:Since)?|since)(?:[ =](?:\$\{\{ [^}]* \}\}|[^\s;&|-][^\s;&|]*))?|filter[ =]["']?\.{0,3}\[[^\]]*\]\.{0,3}["']?)(?= |$)/g,
    "",
  ],
  [/(?<=\bnx affected\b.{0,200}) --(?:base|head)[ =](?:\$\{\{ [^}]* \}\}|[^\s;&|])+/g, ""],
  [/\bnx affected(?= )/, "nx run-many"],
  [/ -D(?:maven\.test\.failure\.ignore|testFailureIgnore)(?:=true)?(?= |$)/, ""],
  [/\$(?:GITHUB_(?:OUTPUT|STEP_SUMMARY)\b|\{GITHUB_(?:OUTPUT|STEP_SUMMARY)\})/g, "/dev/null"],
  [/\$(?:RUNNER_TEMP\b|\{RUNNER_TEMP\})/g, "/tmp"],
  [/\$(?:(?:GITHUB|CI_COMMIT)_SHA\b|\{(?:GITHUB|CI_COMMIT)_SHA\})/g, "HEAD"],
  // A box's user cannot write to the system, but these can install into its home.
  [/^sudo (?:-\w )*(?=(?:npm (?:i|install)|pip3? install) )/, ""],
  [/\bnpm (?:i|install)(?: \S+){0,20}? (?:-f?gf?|--global)\b(?!.*--prefix)/, "$& --prefix ~/.local"],
  // The draft installs a package manager itself, at the version that the repository pins.
  [
    /^corepack (?:enable|prepare|install)\b.*|^npm \w+ \S+(?: \S+)? --prefix \S+(?: --force| -f)? (?:pnpm|yarn|bun|corepack)(?:@latest)?$/,
    "true",
  ],
  [/^npm \w+ \S+ --prefix \S+ (pnpm|bun)@\S+$/, "command -v $1 || $&"],
  [/(?<=\bnpm .{0,200})--prefix ~\/\.local(?!\S)/, NPM_IN_HOME],
  // A gate's edits are undone anyway. An agent runs the gates too, and would lose its work to this.
  [/^( *)git (?:checkout(?: --)? \.|restore \.|reset --hard)$/gm, "$1true"],
  // A build scan is published.
  [/^(\S*gradlew?\s[^;&|]*?)\s--scan\b/, "$1"],
  // Maven's image sets this to a folder, which older wrappers would pass on as an argument.
  [/^\.\/mvnw /, "MAVEN_CONFIG= $&"],
];

/** A statement as a box can run it, with what can be known of the runner filled in. */
export const forABox = (statement: string): string =>
  rewrites.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), statement);
