import type { Line } from "./lines.ts";
import { rowText } from "./tables.ts";

const gherkin = {
  scenario:
    /^(?:scenario(?: outline| template)?|(?:esquema del )?escenario|(?:esquema do )?cen[aá]rio)(?: \d{1,3})? ?:/i,
  given: /^(?:given|dad[oa]s?)\s/i,
  when: /^(?:when|[cq]uando)\s/i,
  outcome: /^(?:then|entonces|ent[aã]o)\s/i,
  more: /^(?:(?:and|but|y|pero|e|mas)\s|(?:examples|ejemplos|exemplos):|\|)/i,
};
type Step = keyof typeof gherkin;
const steps = Object.keys(gherkin) as Step[];

const hasOutcome = /(?:^|[\s*])(?:then|entonces|ent[aã]o)[\s*]/i;
const placeholder = /^[_*]*(?:no response|none|n\/a|tbd|todo|ninguno|nenhum|\.\.\.|…)?[_*.]*$/i;

interface Entry {
  kind: "item" | "scenario" | "paragraph";
  text: string;
  indent: number;
  /** A scenario that has a `Scenario:` line, and so takes every step up to the next one. */
  named: boolean;
  /** A scenario that has reached its `Then`. */
  complete: boolean;
}

const withoutBold = (text: string): string => text.replace(/^(\*\*|__)(.{1,200}?)\1/, "$2");

function stepOf(text: string): Step | undefined {
  return steps.find((step) => gherkin[step].test(text));
}

function continuesScenario(entry: Entry, step: Step | undefined, line: Line): boolean {
  if (entry.kind === "scenario" && line.kind === "row") return true;
  if (entry.kind !== "scenario" || step === undefined || step === "scenario") return false;
  if (entry.named || step === "more" || !entry.complete)
    return entry.named || step !== "given" || line.kind !== "item";
  return step !== "given" && line.kind !== "item";
}

/** Groups lines into items, scenarios and paragraphs. What is nested in an item is a part of it. */
function entriesOf(lines: readonly Line[]): Entry[] {
  const entries: Entry[] = [];
  let open = null as Entry | null;
  let previous: Line | null = null;
  let owner: Entry | false | undefined;
  for (const line of lines) {
    if (line.kind !== "row") owner = undefined;
    const follows = previous !== null && previous.text !== "" && previous.kind !== "heading";
    const afterColon = previous?.text.endsWith(":") ?? false;
    const afterRow = previous?.columns !== undefined;
    previous = line;
    if (line.text === "") {
      if (line.kind === "item" && !(open && line.indent >= open.indent + 2)) open = null;
      continue;
    }
    const plain = withoutBold(line.text);
    const step = stepOf(plain);
    const isNested = open !== null && open.kind !== "paragraph" && line.indent >= open.indent + 2;
    const starts: boolean =
      step === "scenario" || (step === "given" && (open?.kind !== "item" || line.kind === "item"));

    if (open && continuesScenario(open, step, line)) {
      open.text += ` ${plain}`;
      open.complete ||= hasOutcome.test(plain);
    } else if (open && isNested && !(starts && open.kind === "scenario")) {
      open.text += `${line.kind === "item" && !afterColon ? ";" : ""} ${line.text}`;
    } else if (line.kind === "row") {
      const text = line.columns ? rowText(line.text, line.columns) : "";
      // An item that ends in a colon announces the table as its own.
      owner ??= open?.kind === "item" && open.text.endsWith(":") ? open : false;
      if (owner && text) owner.text += `${afterRow ? "." : ""} ${text}`;
      else if (text) entries.push({ kind: "item", text, indent: line.indent, named: false, complete: false });
      open = null;
    } else if (starts || line.kind === "item") {
      open = {
        kind: starts ? "scenario" : "item",
        text: starts ? plain : line.text,
        indent: line.indent,
        named: step === "scenario",
        complete: hasOutcome.test(plain),
      };
      entries.push(open);
    } else if (line.kind !== "text") {
      open = null;
    } else if (open && follows && !(open.kind !== "paragraph" && isSubheading(line.text))) {
      open.text += ` ${line.text}`;
    } else {
      open = { kind: "paragraph", text: line.text, indent: line.indent, named: false, complete: false };
      entries.push(open);
    }
  }
  return entries.filter(({ text }) => text.length > 20 || !placeholder.test(text));
}

function isSubheading(text: string): boolean {
  return /^\p{Lu}.{0,60}:$|^\*\*[^*]+\*\*:?$/u.test(text);
}

/** A section's items and scenarios, each as one line. Where it has neither, its paragraphs. */
export function itemsOf(lines: readonly Line[]): string[] {
  const entries = entriesOf(lines);
  const listed = entries.filter(({ kind }) => kind !== "paragraph");
  return (listed.length > 0 ? listed : entries).map(({ text }) => text);
}

/** The paragraphs that `itemsOf` leaves out, except those that lead into the list. */
export function paragraphsBeside(lines: readonly Line[]): string[] {
  const entries = entriesOf(lines);
  if (entries.every(({ kind }) => kind === "paragraph")) return [];
  return entries.flatMap(({ kind, text }) =>
    kind === "paragraph" && !text.endsWith(":") && !isSubheading(text) ? text : [],
  );
}

/** Only whole Gherkin scenarios, which are criteria even under no heading. */
export function scenariosOf(lines: readonly Line[]): string[] {
  return entriesOf(lines).flatMap(({ named, complete, text }) => (named && complete ? [text] : []));
}

/** Lines as text again, with wrapped lines joined and a list's items on lines of their own. */
export function proseOf(lines: readonly Line[]): string {
  const pieces = lines.map(({ kind, text }, index) => {
    const before = lines[index - 1]?.kind;
    if (kind === "blank") return before === "blank" ? "" : "\n";
    if (kind === "item") return `\n- ${text}`;
    return `${kind === "code" || kind === "row" || before === "blank" ? "\n" : " "}${text}`;
  });
  const prose = pieces.join("").trim();
  return prose.length <= 20 && placeholder.test(prose) ? "" : prose;
}
