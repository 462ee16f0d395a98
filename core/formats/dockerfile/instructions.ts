export interface Heredoc {
  /** As it stands in the instruction, such as `<<-"EOF"`. */
  opening: string;
  name: string;
  body: string;
  /** A name without quotes means that variables in the body are filled in. */
  expands: boolean;
}

export interface Instruction {
  line: number;
  /** In capitals. */
  keyword: string;
  /** `--from=build` is `["from", "build"]`. */
  flags: [name: string, value: string][];
  /** What follows the flags, on one line. */
  rest: string;
  heredocs: Heredoc[];
}

export type Variables = ReadonlyMap<string, string>;

const word = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\S)+/g;
const quotedOrHeredoc = /"(?:\\.|[^"\\])*"|'[^']*'|\\.|(?<!\S)\d*<<(-?)\s*(["']?)(\w[\w.-]*)\2/g;
const reference = /\\([$\\])|\$(\w+)|\$\{(\w+)(?:(:?)([-+])((?:\$\{[^{}]*\}|[^{}])*))?\}/g;

const isBlank = (line: string): boolean => /^\s*(?:#|$)/.test(line);

/** The exec form of an instruction, as in `SHELL ["bash", "-c"]`, or null if it has the shell form. */
export function listIn(rest: string): string[] | null {
  try {
    const list: unknown = JSON.parse(rest);
    return Array.isArray(list) ? list.map(String) : null;
  } catch {
    return null;
  }
}

export const wordsIn = (rest: string): string[] => listIn(rest) ?? rest.match(word) ?? [];

export const flagOf = ({ flags }: Instruction, name: string): string | undefined =>
  flags.findLast(([flag]) => flag === name)?.[1].replace(/^(["'])(.*)\1$/, "$2");

/** Fills in `$A`, `${A}`, `${A:-default}` and `${A:+other}`. */
export function expandText(text: string, variables: Variables): string {
  return text.replace(reference, (_, escaped, bare, braced, colon, operator, other) => {
    if (escaped) return escaped;
    const value = variables.get(bare ?? braced);
    const isSet = colon ? Boolean(value) : value !== undefined;
    if (operator === "+") return isSet ? expandText(other, variables) : "";
    return operator && !isSet ? expandText(other, variables) : (value ?? "");
  });
}

/** A word's value: without its quotes, and with its variables filled in. */
export const expandWord = (text: string, variables: Variables): string =>
  text.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'|((?:\\.|[^"'\\])+)/g, (_, double, single, plain) =>
    single === undefined ? expandText((double ?? plain).replace(/\\([ "'])/g, "$1"), variables) : single,
  );

/** Takes the bodies of an instruction's heredocs from the lines after it. A `<<` that nothing ends is a shift. */
function takeHeredocs(rest: string, lines: string[]): Heredoc[] {
  return [...rest.matchAll(quotedOrHeredoc)].flatMap(([opening, dash, quote, name]) => {
    const unindented = (line: string): string => (dash ? line.replace(/^\t+/, "") : line);
    const end = name ? lines.findIndex((line) => unindented(line) === name) : -1;
    if (!name || end === -1) return [];
    const body = lines.splice(0, end + 1).slice(0, -1);
    return { opening, name, body: body.map((line) => `${unindented(line)}\n`).join(""), expands: !quote };
  });
}

/** Splits a Dockerfile into its instructions. `escapeMark` is what its `# escape=` line chooses. */
export function readInstructions(text: string): { escapeMark: string; instructions: Instruction[] } {
  const lines = text.replace(/^\ufeff/, "").split(/\r?\n/);
  const escapeMark = /^\ufeff?(?:#\s*\w+\s*=.*\r?\n)*?#\s*escape\s*=\s*`/i.test(text) ? "`" : "\\";
  const count = lines.length;
  const instructions: Instruction[] = [];
  for (let whole = lines.shift(); whole !== undefined; whole = lines.shift()) {
    if (isBlank(whole)) continue;
    const line = count - lines.length;
    while (whole.trimEnd().endsWith(escapeMark)) {
      while (lines[0] !== undefined && isBlank(lines[0])) lines.shift();
      whole = whole.trimEnd().slice(0, -1) + (lines.shift() ?? "");
    }
    const [, name = "", after = ""] = /^(\S*)\s*(.*)$/s.exec(whole.trim()) ?? [];
    const keyword = name.toUpperCase();
    const flags: Instruction["flags"] = [];
    let rest = after;
    for (const typed of /^(?:FROM|RUN|COPY|ADD)$/.test(keyword) ? (after.match(word) ?? []) : []) {
      const [, flag, value = ""] = /^--([\w-]+)(?:=(.*))?$/.exec(typed) ?? [];
      if (!flag) break;
      flags.push([flag, value]);
      rest = rest.slice(typed.length).trimStart();
    }
    const heredocs = /^(?:RUN|COPY|ADD)$/.test(keyword) && !listIn(rest) ? takeHeredocs(rest, lines) : [];
    instructions.push({ line, keyword, flags, rest, heredocs });
  }
  return { escapeMark, instructions };
}
