import { type AndOr, type Command, forEachChild, parse, type Statement, type SyntaxNode } from "unbash";
import { shellWord } from "./shell.ts";

// `set -e` overlooks many failures: before `&&` or a pipe, after `!`, in `$(…)`, in a group before `|| exit`, and under `wait`.
// So a script is parsed, and a check is written in at each of those places. Its lines keep their numbers.

/** Each of these yields to a script that has said `set +e`. */
const prelude = [
  "set -e -o pipefail",
  "bf_started= bf_holder= bf_failed=0 bf_retried=0",
  // Between `bf_hold` and `bf_release` a failure is only noted, so that the script's own handler gets to run.
  `bf_hold() { bf_holder=\${BASHPID:-1}; }`,
  'bf_release() { bf_holder=; [ "$1" != 0 ] || set -- $bf_failed; bf_failed=0; return "$1"; }',
  `bf_fail() { case $- in *e*) ;; *) return "$1";; esac; [ "$bf_holder" != "\${BASHPID:-1}" ] || { bf_failed=$1; return "$1"; }; printf "%s\\n" "$2 failed with status $1. If that is fine there, put it in an if, or add || true." >&2; exit "$1"; }`,
  'bf_check() { [ "$1" = 0 ] || bf_fail "$@"; }',
  'bf_tell() { [ "$1" = 0 ] || kill -USR1 $$; }',
  `trap 'bf_fail 1 "A command inside \\$(...) or <(...)" || :' USR1`,
  'bf_wait() { bf_worst=0; for bf_id; do wait "$bf_id" || bf_worst=$?; done; return $bf_worst; }',
  // Statuses 130 and 143 come from the script's own `kill`, as of a server that it started.
  'bf_wait_all() { bf_worst=0; for bf_id in $bf_started; do wait "$bf_id" || { bf_status=$?; case $bf_status in 130|143) ;; *) bf_worst=$bf_status;; esac; }; done; bf_started=; wait; return $bf_worst; }',
].join("; ");

/** Without bash, `sh` has to have pipefail. One that lacks it stops at the prelude. */
const launcher = 'command -v bash >/dev/null && exec bash --norc -c "$1"; exec sh -c "$1"';

const isAssignmentAlone = ({ name, prefix }: Command): boolean =>
  !name && prefix.every(({ type }) => type === "Assignment");

/** The words of the command that a pipe or group ends with. */
function lastWords(node: SyntaxNode | undefined): string {
  if (node?.type === "Command") return [node.name, ...node.args].map((word) => word?.text ?? "=").join(" ");
  if (node?.type === "Pipeline") return lastWords(node.commands.at(-1));
  if (node?.type === "TestCommand" || node?.type === "ArithmeticCommand") return "test";
  return node?.type === "BraceGroup" ? lastWords(node.body.commands.at(-1)?.command) : "";
}

/** As in `check || exit 1`, `check || die "…"` and `check || status=1`. */
const givesUp = ({ commands, operators }: AndOr): boolean =>
  operators.indexOf("||") === operators.length - 1 &&
  /^(?:(?:exit|return)(?! 0$)|false|die|fail\w*|error|abort|=)(?: |$)/.test(lastWords(commands.at(-1)));

/** Whether `a && b` is an `if` in short, or a try in a loop that repeats it until it works. */
function jumpOf({ command }: Statement): "condition" | "retry" | null {
  if (command.type !== "AndOr" || command.operators.includes("||")) return null;
  const jump = lastWords(command.commands.at(-1));
  if (/^(?:continue\b|(?:exit|return) [1-9])/.test(jump)) return "condition";
  const onlyAsks = command.commands
    .slice(0, -1)
    .every((it) => it.type !== "Pipeline" && /^(?:test|\[|grep|command)(?: |$)/.test(lastWords(it)));
  if (onlyAsks && /^(?:break|exit|return)\b/.test(jump)) return "condition";
  return /^break\b/.test(jump) ? "retry" : null;
}

/** Text to put in before each position. */
type Insertions = [at: number, text: string][];

function checksFor(script: string, root: SyntaxNode): Insertions {
  const insertions: Insertions = [];
  const functions: Extract<SyntaxNode, { type: "Function" }>[] = [];
  const askedAbout = new Set<string>();
  let retries = 0;

  function placeOf({ pos, end }: SyntaxNode): string {
    const line = script.slice(0, pos).split("\n").length;
    return shellWord(`Line ${line} (${script.slice(pos, end).split("\n")[0]?.slice(0, 80).toWellFormed()})`);
  }

  function wrap(
    first: SyntaxNode,
    last: SyntaxNode,
    before: string,
    after: string,
    inside = (): void => {},
  ): void {
    insertions.push([first.pos, `{ ${before}`]);
    inside();
    insertions.push([last.end, `${after}; }`]);
  }

  /** `asked`: the script looks at this status itself, as after `if` or before `||`. */
  function visit(node: SyntaxNode, asked: boolean, command?: Command): void {
    const children = (isAsked: (child: SyntaxNode) => boolean = () => asked): void =>
      forEachChild(node, (child) => visit(child, isAsked(child), node.type === "Command" ? node : command));
    switch (node.type) {
      case "Statement": {
        const [jump, earlier, { end }] = [asked ? null : jumpOf(node), retries, node.command];
        const leaving = jump === "retry" && node.command.type === "AndOr" && node.command.commands.at(-1);
        if (leaving) insertions.push([leaving.pos, "bf_retried=0 && "]);
        children(() => asked || jump !== null);
        if (leaving) retries++;
        if (node.background) insertions.push([node.end, ' bf_started="$bf_started $!";']);
        else if (jump) insertions.push([end, jump === "retry" ? "; bf_retried=$?" : "; :"]);
        else if (!asked) insertions.push([end, `; bf_check $? ${placeOf(node)}`]);
        // A loop whose last try failed has failed.
        const isLoop = /^(?:For|While|ArithmeticFor|Redirected)$/.test(node.command.type);
        if (isLoop && retries > earlier && !node.background) {
          insertions.push([end, `; bf_check $bf_retried ${placeOf(node)}`]);
          retries = earlier;
        }
        break;
      }
      case "AndOr": {
        const { commands, operators } = node;
        const [first, last, handler] = [commands[0], commands.at(-2), commands.at(-1)];
        if (!asked && givesUp(node) && first && last && handler) {
          wrap(first, last, "bf_hold; ", "; bf_release $?", () => {
            for (const part of commands.slice(0, -1)) visit(part, false);
          });
          visit(handler, false);
        } else children((child) => asked || operators.includes("||", commands.indexOf(child as Command)));
        break;
      }
      case "Pipeline": {
        // `yes` only ever ends because its reader does.
        const [first] = node.commands;
        if (first && /^yes(?: |$)/.test(lastWords(first))) wrap(first, first, "", " || :");
        children(() => asked || node.prefixes.some(({ type }) => type === "Negation"));
        break;
      }
      case "If":
      case "Elif":
      case "While":
        children((child) => asked || child === node.clause);
        break;
      case "Subshell":
        // A check ends only the subshell, whose status the script is still free to ask about.
        insertions.push([node.pos + 1, " bf_started= bf_holder=;"]);
        children(() => false);
        break;
      case "Function":
        functions.push(node);
        break;
      case "Command": {
        if (asked && node.name) askedAbout.add(node.name.value);
        const words = lastWords(node);
        if (node.name && /^wait(?:$| .*\bjobs\b)/.test(words))
          insertions.push([node.name.pos, "bf_"], [node.name.end, "_all"]);
        else if (node.name && /^wait [^-]/.test(words)) insertions.push([node.name.pos, "bf_"]);
        children();
        break;
      }
      case "CommandExpansion":
      case "ProcessSubstitution": {
        const opening = /^(?:[$<>]\(|`)(?!\s*<)/.exec(node.text)?.[0];
        if (asked || !opening) break;
        const isTold = !command || !isAssignmentAlone(command);
        insertions.push([
          node.pos + opening.length,
          `set -e; bf_holder=; ${isTold ? "trap 'bf_tell $?' EXIT; " : ""}`,
        ]);
        // With escaped backticks, the positions inside are not this script's.
        if (!node.script || node.script.source !== undefined) break;
        // Status 1 is how grep says that it found nothing, as in `test -z "$(grep TODO app.js)"`.
        const searches = node.script.commands
          .flatMap(({ command }): SyntaxNode[] =>
            command.type === "Pipeline" ? [...command.commands] : [command],
          )
          .filter(
            (it) => isTold && it.type === "Command" && /^(?:git grep|[ef]?grep|rg) /.test(lastWords(it)),
          );
        for (const search of searches) wrap(search, search, "", " || [ $? = 1 ]");
        children();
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
