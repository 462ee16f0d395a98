import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { shellWord } from "./text.ts";

// `set -e` overlooks many failures: before `&&` or a pipe, after `!`, in `$(…)` and before a bare `wait`.
// So a script is parsed, and a check is written in at each of those places. Its lines keep their numbers.

/** Each of these yields to a script that has said `set +e`. */
const prelude = [
  "set -e -o pipefail",
  `bf_check() { [ "$1" != 0 ] || return 0; case $- in *e*) echo "Line $2 failed with status $1. If that is fine there, put it in an if, or add || true." >&2; exit "$1";; esac; return "$1"; }`,
  `bf_tell() { [ "$1" -le "$2" ] || kill -USR1 $$; }`,
  `trap 'case $- in *e*) echo "A command inside \\$(...) or <(...) failed. If that is fine there, add || true." >&2; exit 1;; esac' USR1`,
  // Statuses 130 and 143 come from the script's own `kill`, as of a server that it started.
  `bf_wait() { bf_worst=0; for bf_id in $bf_started; do wait "$bf_id" || { bf_status=$?; case $bf_status in 130|143) ;; *) bf_worst=$bf_status;; esac; }; done; bf_started=; wait; return $bf_worst; }`,
  "bf_started=",
].join("; ");

/** Without bash, `sh` has to have pipefail. One that lacks it stops at the prelude. */
const launcher = 'command -v bash >/dev/null && exec bash --norc -c "$1"; exec sh -c "$1"';

const isAssignmentAlone = ({ name, prefix }: Command): boolean =>
  !name && prefix.every(({ type }) => type === "Assignment");

/** Text to put in before each position. */
type Insertions = [at: number, text: string][];

function checksFor(script: string, root: SyntaxNode): Insertions {
  const insertions: Insertions = [];
  const functions: Extract<SyntaxNode, { type: "Function" }>[] = [];
  const askedAbout = new Set<string>();
  const lineOf = (at: number): number => script.slice(0, at).split("\n").length;

  /** `asked`: the script looks at this status itself, as after `if` or before `||`. */
  function visit(node: SyntaxNode, asked: boolean, command?: Command): void {
    const children = (isAsked: (child: SyntaxNode) => boolean = () => asked): void =>
      forEachChild(node, (child) => visit(child, isAsked(child), node.type === "Command" ? node : command));
    switch (node.type) {
      case "Statement":
        children();
        if (node.background) insertions.push([node.end, ' bf_started="$bf_started $!";']);
        else if (!asked) insertions.push([node.command.end, `; bf_check $? ${lineOf(node.pos)}`]);
        break;
      case "AndOr":
        children((child) => asked || node.operators.includes("||", node.commands.indexOf(child as Command)));
        break;
      case "Pipeline":
        children(() => asked || node.prefixes.some(({ type }) => type === "Negation"));
        break;
      case "If":
      case "Elif":
      case "While":
        children((child) => asked || child === node.clause);
        break;
      case "Subshell":
        // A check ends only the subshell, whose status the script is still free to ask about.
        insertions.push([node.pos + 1, " bf_started=;"]);
        children(() => false);
        break;
      case "Function":
        functions.push(node);
        break;
      case "Command":
        if (asked && node.name) askedAbout.add(node.name.value);
        if (node.name?.text === "wait" && node.args.length === 0) insertions.push([node.name.pos, "bf_"]);
        children();
        break;
      case "CommandExpansion":
      case "ProcessSubstitution": {
        const opening = /^(?:[$<>]\(|`)(?!\s*<)/.exec(node.text)?.[0];
        if (asked || !opening) break;
        // Status 1 is how grep says that it found nothing, as in `test -z "$(grep TODO app.js)"`.
        const fine = /\b(?:[ef]?grep|rg)\b/.test(node.text) ? 1 : 0;
        const told = command && isAssignmentAlone(command) ? "" : `trap 'bf_tell $? ${fine}' EXIT; `;
        insertions.push([node.pos + opening.length, `set -e; ${told}`]);
        // With escaped backticks, the positions inside are not this script's.
        if (node.script?.source === undefined) children();
        break;
      }
      default:
        children();
    }
  }

  visit(root, false);
  for (const { name, body } of functions) visit(body, askedAbout.has(name.value));
  return insertions;
}

function strictScript(script: string): string {
  const root = parse(script);
  const [error] = root.errors ?? [];
  if (error) {
    const line = script.slice(0, error.pos).split("\n").length;
    return `echo ${shellWord(`Line ${line} is not valid shell: ${error.message}. Correct it in the manifest.`)} >&2; exit 2`;
  }
  let strict = "";
  let from = 0;
  for (const [at, text] of checksFor(script, root).sort((a, b) => a[0] - b[0])) {
    strict += script.slice(from, at) + text;
    from = at;
  }
  return `${prelude}; ${strict}${script.slice(from)}`;
}

/**
 * The program and arguments that run one of the manifest's commands, so that any failure in it ends it.
 * `before` is the factory's own shell, which runs first.
 *
 * @example
 * strictShell("npm test | tee log"); // exits with npm's status, if that is not 0
 */
export const strictShell = (script: string, before = ":"): string[] => [
  "sh",
  "-ec",
  `${before}; ${launcher}`,
  "sh",
  strictScript(script),
];
