import type { Line } from "./lines.ts";

/** English, Spanish and Portuguese, in lower case and without accents. */
const sectionNames = {
  objective: ["objective, objectives, goal, goals", "objetivo, objetivos, meta"],
  criteria: [
    "acceptance, acceptance tests, acceptance checklist, acceptance conditions, criteria, criterion, ac, acs",
    "done when, done means, complete when, completed when, finished when, this is done when, what done looks like",
    "conditions of satisfaction, conditions of acceptance, definition of success",
    "criterios, condiciones de aceptacion",
    "akzeptanzkriterien, abnahmekriterien, criteres d acceptation",
  ],
  /** Often the team's standing list, which is the same on every ticket. */
  done: [
    "definition of done, dod, done checklist",
    "definicion de hecho, definicion de terminado, definicao de pronto, definicao de feito",
  ],
  inScope: [
    "in scope, scope",
    "alcance, en alcance, en el alcance, dentro del alcance, dentro de alcance",
    "escopo, no escopo, em escopo, dentro do escopo",
  ],
  outOfScope: [
    "out of scope, not in scope, non goals",
    "fuera de alcance, fuera del alcance",
    "fora de escopo, fora do escopo",
  ],
  dependencies: [
    "dependencies, depends on, blocked by, blocked on, blockers",
    "dependencias, depende de, bloqueado por",
  ],
  /** Nothing is taken from these, but they end the section before them. */
  other: [
    "context, background, description, summary, notes, technical notes, references, links",
    "contexto, descripcion, resumen, notas, referencias",
    "descricao, resumo, observacoes",
  ],
};
export type SectionName = keyof typeof sectionNames;

const sectionsByName = new Map(
  Object.entries(sectionNames).flatMap(([section, rows]) =>
    rows.flatMap((row) => row.split(", ")).map((name) => [name, section as SectionName] as const),
  ),
);

const KIND =
  "(?:acceptance|acceptation|completion|success|exit|done|verification|validation|evaluation|test|pass)";
/** The names that come in many forms. */
const sectionPatterns: [SectionName, string][] = [
  ["criteria", `(?:\\p{L}+ )?(?:${KIND} (?:and |or )?)?${KIND} criteri(?:as?|on)(?: checklist| list| ac)?`],
  ["criteria", `criteri(?:a|on) (?:for|of) ${KIND}`],
  ["criteria", "criterios? de (?:aceptacion|aceite|aceitacao|exito|sucesso|finalizacion|conclusao|salida)"],
  ["criteria", "acceptance criteria (?:and |or )?(?:definition of done|dod)"],
  ["criteria", "(?:definition of done|dod) (?:and |or )?acceptance criteria"],
  [
    "done",
    "(?:(?:our|team|team s|standard|standing|general|global) ){0,2}(?:definition of done|dod)(?: checklist)?",
  ],
];
const patterns = sectionPatterns.map(([section, name]) => ({
  section,
  alone: new RegExp(`^(?!(?:no|missing) )${name}$`, "u"),
  withSubject: new RegExp(`^(?=${KIND} |criteri|def)${name} (?:for|of|para) `, "u"),
}));

const longestName = 80;
/** Below the six levels of real headings. */
const boldLevel = 7;
const plainLevel = 8;

/** Leaves out case, accents, numbering, emoji, markup and a remark in brackets. Only a heading may go on with "for …". */
function sectionNamed(title: string, isHeading = false): SectionName | undefined {
  if (title.length > longestName) return undefined;
  const words = title
    .normalize("NFD")
    .toLowerCase()
    .replace(/\p{M}|<[^<>]*>|\([^()]*\)|^:\w+:/gu, "")
    .match(/\p{L}+/gu);
  const name = words?.join(" ") ?? "";
  return (
    sectionsByName.get(name) ??
    patterns.find(({ alone, withSubject }) => alone.test(name) || (isHeading && withSubject.test(name)))
      ?.section
  );
}

/** A heading's level, also for a bold or colon-ended line. */
function levelOf({ kind, text, level }: Line): number | null {
  if (kind === "heading") return level;
  if (text.length > longestName) return null;
  if (/^(\*\*|__)[^*_]+\1:?$/.test(text)) return boldLevel;
  return text.endsWith(":") ? plainLevel : null;
}

/** The section that a line opens, and what follows on the same line, as in `**Goal:** ship it`. */
function opening(line: Line, startsParagraph: boolean): { name: SectionName; rest: string } | null {
  const isMarked = levelOf(line) !== null || (startsParagraph && !/[.,;]$/.test(line.text));
  const whole = isMarked ? sectionNamed(line.text, levelOf(line) !== null) : undefined;
  const labelled = /^([^:]{1,80}):(?:\*\*|__)?\s*(.*)$/s.exec(line.text);
  const label = labelled ? sectionNamed(labelled[1] ?? "") : undefined;
  const rest = labelled?.[2] ?? "";
  // A remark such as "Notes: soon" does not end the list that it stands in.
  if (label && (label !== "other" || rest === "" || line.kind === "heading")) return { name: label, rest };
  return whole ? { name: whole, rest: "" } : null;
}

export interface Section {
  name: SectionName;
  level: number;
  lines: Line[];
  /** Its text began on the line of its name, so it has no heading to reach past a paragraph. */
  inline: boolean;
}

export const headingsIn = ({ lines }: Section): string[] =>
  lines.flatMap((line) =>
    ["heading", "text"].includes(line.kind) && levelOf(line) !== null ? line.text : [],
  );

/** An unknown heading of lower rank is a part of the section, and so is a sentence that leads into its list. */
function ends(section: Section, line: Line): boolean {
  const level = levelOf(line);
  if (
    level === null ||
    level > section.level ||
    /^\W*(?:scenario|escenario|cen[aá]rio|examples)/i.test(line.text)
  ) {
    return false;
  }
  if (line.kind === "heading") return true;
  // A list that begins with a label of this rank, such as **Backend**, goes on under the next one.
  const [first] = section.lines;
  const isGroup = (label: Line): boolean => levelOf(label) === level && label.text.split(" ").length <= 3;
  return first !== undefined && !(first.kind === "text" && isGroup(first) && isGroup(line));
}

/** Every line but the sections' own names is in exactly one section. Text under no known name is `other`. */
export function sectionsOf(lines: readonly Line[]): Section[] {
  let section: Section = { name: "other", level: 0, lines: [], inline: false };
  const sections = [section];
  let itemIndent: number | null = null;
  let startsParagraph = true;
  for (const line of lines) {
    const inItem: boolean = itemIndent !== null && line.indent >= itemIndent + 2;
    const canHead = (line.kind === "heading" || line.kind === "text") && !inItem;
    const opened = canHead ? opening(line, startsParagraph) : null;
    if (opened) {
      const level = levelOf(line) ?? (/^(?:\*\*|__)/.test(line.text) ? boldLevel : plainLevel);
      const rest: Line[] = opened.rest ? [{ ...line, kind: "text", text: opened.rest, level: 0 }] : [];
      section = { name: opened.name, level, lines: rest, inline: rest.length > 0 };
      sections.push(section);
    } else if (canHead && ends(section, line)) {
      section = { name: "other", level: 0, lines: [line], inline: false };
      sections.push(section);
    } else if (line.kind !== "blank" || section.lines.length > 0) section.lines.push(line);

    if (line.kind !== "blank" && !inItem) itemIndent = line.kind === "item" ? line.indent : null;
    startsParagraph = line.kind === "blank" || line.kind === "heading";
  }
  return sections;
}
