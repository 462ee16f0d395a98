import { z } from "zod";
import { type Finding, reviewSchema } from "../contracts/jobs/verdicts.ts";
import { clipped } from "./text.ts";

// Models write findings in many ways. None of them may cost the review its verdict.

const MOST_FINDINGS = 200;
const TEXT_UNITS = 4000;
const PATH_UNITS = 990;

const keys = {
  file: ["file", "path", "filepath", "filename", "location"],
  line: ["line", "linenumber", "startline", "linestart", "lines"],
  severity: ["severity", "level", "priority"],
  text: "title text message description comment body issue problem finding summary detail details reason explanation suggestion recommendation fix".split(
    " ",
  ),
};

const severities: [Finding["severity"], RegExp][] = [
  ["minor", /^(?:minor|low|nit|info|note|suggest|style|trivial|optional|non.?block|p?[23]$)/i],
  ["blocker", /^(?:block|critical|fatal|severe|must|p0$)/i],
];

const asText = (value: unknown): string =>
  value == null ? "" : typeof value === "string" ? value.trim() : JSON.stringify(value);

function findingOf(given: unknown): Finding[] {
  const entries = given && typeof given === "object" ? Object.entries(given) : [["text", given] as const];
  const fields = new Map(
    entries.map(([key, value]) => [key.toLowerCase().replace(/[^a-z0-9]/g, ""), asText(value)]),
  );
  const take = (names: string[]): string[] => names.flatMap((name) => fields.get(name) || []);
  const [place = ""] = take(keys.file);
  const [, file = place, lineInPlace] = /^(.*?):(\d+)(?:[-:]\d+)?$/.exec(place) ?? [];
  const [line] = /-?\d+/.exec(take(keys.line)[0] ?? lineInPlace ?? "") ?? [];
  const [severity = ""] = take(keys.severity);
  const known = Object.values(keys).flat();
  const others = [...fields].flatMap(([name, value]) =>
    value && !known.includes(name) ? `${name}: ${value}` : [],
  );
  const said = take(keys.text);
  const text = [...new Set(said.length > 0 ? said : others)].join("\n");
  if (!text && !file && !severity) return [];
  return [
    {
      file: clipped(file.replace(/^\.\//, ""), PATH_UNITS),
      line: Number(line) > 0 && Number(line) < 2 ** 31 ? Number(line) : null,
      severity: severities.find(([, words]) => words.test(severity))?.[0] ?? "major",
      text: clipped(text, TEXT_UNITS) || "The reviewer did not say what is wrong.",
    },
  ];
}

/** Past the limit the gravest are kept, and a last one counts the others. */
function findingsOf(given: unknown): Finding[] {
  const all = [given].flat().flatMap(findingOf);
  if (all.length <= MOST_FINDINGS) return all;
  const kept = ["blocker", "major", "minor"].flatMap((it) => all.filter(({ severity }) => severity === it));
  const text = `${all.length - MOST_FINDINGS} more findings are only in the review's log.`;
  return [...kept.slice(0, MOST_FINDINGS), { file: "", line: null, severity: "minor", text }];
}

/** A review as the model gives it. Its JSON Schema only describes a finding, since a CLI would refuse what does not fit. */
export const reviewAnswerSchema = reviewSchema.extend({
  findings: z
    .unknown()
    .meta({
      type: "array",
      items: { description: "An object with file, line, severity (blocker, major or minor) and text" },
    })
    .transform(findingsOf)
    .optional(),
});
