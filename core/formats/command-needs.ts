import { commandsIn } from "../judging/shell-words.ts";

/** Something that a shell command cannot run without. */
export interface Need {
  kind: "program" | "file";
  path: string;
}

const WRAPPERS = new Set(["exec", "env", "command", "nohup"]);
const INTERPRETER = /(^|\/)(sh|bash|zsh|node|python[\d.]*|ruby|perl)$/;
/** These change where the commands after them are found. */
const MOVES = /\bPATH=|\(\s*\)|(^|[\s;&|(])(cd|pushd|source|eval|alias)\s|(^|[;&|(\n])\s*\.\s/;

function needsOf(words: string[]): Need[] {
  const [program, script, inline] = words.slice(
    Math.max(
      0,
      words.findIndex((word) => !WRAPPERS.has(word) && !/^\w+=/.test(word)),
    ),
  );
  if (!program || program === "for" || program.startsWith("-")) return [];
  if (/(^|\/)(ba|z)?sh$/.test(program) && /^-\w*c$/.test(script ?? "") && inline)
    return commandNeeds(inline)?.[0] ?? [];
  const runsFile = INTERPRETER.test(program) && script && !script.startsWith("-");
  return [{ kind: "program", path: program }, ...(runsFile ? [{ kind: "file", path: script } as const] : [])];
}

/**
 * The programs and scripts that each command of `script` names. Null if only running it would tell.
 *
 * @example
 * commandNeeds("exec node agent.js"); // [[{ kind: "program", path: "node" }, { kind: "file", path: "agent.js" }]]
 */
export function commandNeeds(script: string): Need[][] | null {
  if (MOVES.test(script)) return null;
  // An assignment comes as `env` with its value alone.
  const commands = commandsIn(script).filter(
    (words) => !(words[0] === "env" && words.length === 2 && script.includes("=")),
  );
  const needs = commands.map(needsOf).filter((it) => it.length > 0);
  return needs.length === 0 || needs.flat().some(({ path }) => path.includes("*")) ? null : needs;
}
